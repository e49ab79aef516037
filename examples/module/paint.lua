-- Paints on a C module's memory through its `__dlpack` metamethod. It needs no FFI.
-- Usage: lua5.4 paint.lua, with canvas.so on package.cpath
local tn = require "moontensor"
local canvas = require "canvas"

local picture = canvas.new(4, 6)
local pixels = tn.from_dlpack(picture)
pixels[{ { 2, 3 }, { 2, 5 } }] = 0.5
print(pixels)

print("the module sees a total of", canvas.total(picture))
assert(canvas.total(picture) == 4)

-- The tensor keeps the memory alive by itself.
local survivor = tn.from_dlpack(canvas.new(2, 2))
collectgarbage()
assert(survivor:add_(1):sum() == 4)
