-- LuaJIT miscompiles some loops over `next`, but only in some arrangements of traces. So this
-- tries many settings of the compiler, in a process of its own.
local child = require("spec.support.child")
local runtime = require("spec.support.runtime")

if runtime.is_compiling then
    describe("a function written in Lua", function()
        it("reads a list whole, however LuaJIT compiles it", function()
            child.output([[
                local tn = require("moontensor")
                local x = tn.ones({ 2, 2, 2, 2 })
                local lists = { { 1 }, { 1, 2 }, { 1, 2, 3 }, { 1, 2, 3, 4 } }
                math.randomseed(1)
                for _ = 1, 300 do
                    jit.flush()
                    jit.opt.start("hotloop=" .. math.random(12), "hotexit=" .. math.random(10))
                    for _ = 1, 200 do
                        local axes = lists[math.random(#lists)]
                        local options = { axis = axes, ord = 1, keepdims = true }
                        assert(tn.linalg.vector_norm(x, options):max() == 2 ^ #axes)
                    end
                end]])
        end)
    end)
end
