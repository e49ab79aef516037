-- Prints the Lua interface as it is, in the notation of README.md. It needs a process of its own,
-- with LuaJIT's compiler off so that no fast path hides a declared function.
if jit then
    jit.off()
end

local core = require("moontensor.core")
local declaration_of = require("declarations")
local read = require("spec.files.support").read
local tn = require("moontensor")

-- A function written in Lua gets its declaration when it is first called.
for _, waiting in next, core.internal.announced do
    pcall(waiting[1], false)
end
assert(next(core.internal.announced) == nil)

local function put(subject, words)
    print(subject .. " " .. table.concat(words or {}, " "))
end

local function add_words(words, list, format)
    for name in list:gmatch("%S+") do
        words[#words + 1] = format:gsub("#", #words + 1):format(name)
    end
    return words
end

local function signature(fn)
    local declared = declaration_of(fn)
    local words = add_words(add_words({}, declared.required, "#:%s"), declared.optional, "#:%s?")
    words[#words + 1] = declared.is_variadic and "..." or nil
    words[#words + 1] = declared.has_trailing_out and "+out" or nil
    add_words(words, declared.options, "{%s}")
    words[#words + 1] = declared.is_unsandboxed and "unsandboxed" or nil
    return words
end

local function put_namespace(prefix, space)
    for name, value in pairs(space) do
        local words = type(value) == "function" and signature(value) or { type(value) }
        if space == tn and core.methods[name] then
            words[#words + 1] = "method"
        end
        put(prefix .. name, words)
        if type(value) == "table" then
            put_namespace(prefix .. name .. ".", value)
        end
    end
end

local function put_methods(class, methods)
    for name, method in pairs(methods) do
        if class ~= "Tensor" or not rawget(tn, name) then
            local is_declared = debug.getinfo(method, "S").what == "C"
            put(class .. ":" .. name, is_declared and signature(method) or {})
        end
    end
end

-- No script can observe these, or else they are how the library's own parts find each other.
local PRIVATE_KEYS = { __gc = true, __metatable = true, __name = true, __moontensor_import = true }

local function put_metatable(class, metatable)
    for name in pairs(metatable) do
        if type(name) == "string" and not PRIVATE_KEYS[name] then
            put(class, { name })
        end
    end
    put(class, { metatable.__metatable and "getmetatable=" .. metatable.__metatable })
    put_methods(class, type(metatable.__index) == "table" and metatable.__index or {})
end

local function put_object(class, object)
    put(class, { type(object) })
    put_metatable(class, debug.getmetatable(object))
end

local function put_fields(subject, result)
    for name in pairs(result) do
        put(subject, { "." .. name })
    end
end

-- A refusal lists the choices, and none of them may then be refused so. A call can still fail for
-- another reason, such as a missing LAPACK.
local function put_choices(subject, call)
    local _, refusal = pcall(call, "?")
    for choice in refusal:gmatch('"([^"]*)"') do
        local ok, problem = pcall(call, choice)
        if ok or not problem:find(refusal:match("[%w_]+ must be "), 1, true) then
            put(subject, { '"' .. choice:gsub(" ", "~") .. '"' })
        end
    end
end

local UNKNOWN = { ["?"] = true }

-- A function that reads its own options lists them when it refuses one.
local function put_own_options(subject, fn, ...)
    local _, refusal = pcall(fn, ...)
    put(subject, add_words({}, refusal:match("[Tt]he options are: (.*)"):gsub(",", ""), "{%s}"))
end

-- These are plain Lua functions, which pass their `...` on to a declared one.
local function put_forwarding(prefix, module)
    for name, fn in pairs(module) do
        local words, inner = {}, core.internal[name]
        for position = 1, debug.getinfo(fn, "u").nparams do
            words[position] = position .. ":" .. debug.getlocal(fn, position)
        end
        if inner then
            local declared = declaration_of(inner)
            add_words(words, words[1] and "" or declared.required, "#:%s")
            add_words(words, declared.options, "{%s}")
        end
        put(prefix .. name, words)
    end
end

local function put_luajit_modules()
    local ffi, python = require("moontensor.ffi"), require("moontensor.python")
    put_forwarding("ffi.", ffi)
    put_fields("ffi.describe()", ffi.describe(ffi.to_dltensor(tn.zeros({ 1 }))))
    put_forwarding("python.", python)
    put_own_options("python.start", python.start, UNKNOWN)
    for name in read("lua/moontensor/ffi.lua"):gmatch("} (moontensor_%w+);") do
        put("ffi.ctype", { pcall(require("ffi").typeof, name) and name or nil })
    end
    put_metatable("python.Object", require("moontensor.python.bridge").object_metatable)
end

local tensor = tn.zeros({ 1 })
put_namespace("tn.", tn)
put_methods("Tensor", core.methods)
put_object("Tensor", tensor)
for _, name in ipairs(core.internal.property_names) do
    put("Tensor", { "." .. name })
end
put_object("Shape", tensor.shape)
put_object("Capsule", tensor:to_dlpack())
put_object("Generator", tn.random.new(1))
put_object("Optimizer", tn.optim.sgd(tn.ones(1)))
put_object("Description", tensor:describe())
put_object("Marker", tn.newaxis)

for name, argument in pairs({ describe = tensor, finfo = "float32", iinfo = "int8" }) do
    put_fields("tn." .. name .. "()", tn[name](argument))
end
for _, name in ipairs({ "configure", "info", "memory", "print_options" }) do
    put_fields("tn." .. name .. "()", tn[name]())
end
for name in read("src/moontensor.h"):gmatch("MT_([%w_]+) = %d") do
    put("dtype", { pcall(tn.zeros, 1, name:lower()) and '"' .. name:lower() .. '"' or nil })
end
put_own_options("tn.einsum", tn.einsum, "i", tensor, UNKNOWN)
put_own_options("tn.gradient", tn.gradient, tensor, UNKNOWN)
put_own_options("tn.meshgrid", tn.meshgrid, tensor, UNKNOWN)
local fused = tn.fuse(function(x)
    return x + 1
end)
put("tn.fuse()", { pcall(fused, tensor, tensor) and "+out" or nil })
for name, value in pairs({ out = tensor, where = tensor:eq(0) }) do
    local is_accepted = pcall(fused, tensor, { out = tensor, [name] = value })
    put("tn.fuse()", { is_accepted and "{" .. name .. "}" or nil })
end
for subject, call in pairs(require("spec.surface.choices")) do
    put_choices(subject, call)
end
if jit then
    put_luajit_modules()
end
