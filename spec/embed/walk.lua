-- Walks everything that a script could reach from the module, even with the debug library: keys,
-- values, metatables, upvalues, environments and user values.
local tn = require("moontensor")

local getuservalue = debug.getuservalue

-- The functions that a sandbox leaves out, and the helpers behind them, by name.
local EXCLUDED = [[load save load_csv save_csv mmap wrap data_ptr capsule pointer release send
    receive discard configure devices]]

local function host_powers()
    local powers = { [_G] = "_G", [string.dump] = "string.dump" }
    local libraries = { io = io, os = os, debug = debug, package = package, jit = jit }
    libraries.ffi = jit and require("ffi")
    for name, library in pairs(libraries) do
        powers[library] = name
        for key, value in pairs(library) do
            powers[type(value) == "function" and value or library] = name .. "." .. key
        end
    end
    for name in
        ("require load loadstring loadfile dofile getfenv setfenv collectgarbage"):gmatch("%S+")
    do
        powers[_G[name] or _G] = name
    end
    powers[_G] = "_G"
    return powers
end

local function is_c_function(value)
    return type(value) == "function" and debug.getinfo(value, "S").what == "C"
end

-- Lua 5.1 gives the globals to every C function, and LuaJIT to its built-ins in bytecode.
local function is_standard(value)
    local info = debug.getinfo(value, "S")
    return info.what == "C" or info.linedefined < 0
end

local function each_neighbour(value, visit)
    visit(debug.getmetatable(value), "(metatable)")
    if type(value) == "table" then
        for key, field in next, value do
            visit(key, "(key)")
            visit(field, type(key) == "string" and key or "(field)")
        end
    elseif type(value) == "function" then
        for index = 1, 255 do
            local name, upvalue = debug.getupvalue(value, index)
            if not name then
                break
            end
            visit(upvalue, "(upvalue " .. name .. ")")
        end
        visit(getfenv and not is_standard(value) and getfenv(value) or nil, "(environment)")
    elseif type(value) == "userdata" then
        local user_value = (getuservalue or debug.getfenv)(value)
        visit(user_value ~= _G and user_value ~= package and user_value or nil, "(user value)")
    end
end

-- Returns the set of values reached, and the powers among them as name -> path.
local function walk(roots)
    local powers, paths, found, queue = host_powers(), { [roots] = "" }, {}, { roots }
    for _, value in ipairs(queue) do
        each_neighbour(value, function(neighbour, step)
            local kind, path = type(neighbour), paths[value] .. "/" .. step
            if
                is_c_function(neighbour)
                and EXCLUDED:find("%f[%w_]" .. step:gsub("[^%w_]", "!") .. "%f[^%w_]")
            then
                found[step] = path
            end
            if kind == "table" or kind == "function" or kind == "userdata" or kind == "cdata" then
                if powers[neighbour] or kind == "cdata" then
                    found[powers[neighbour] or kind] = path
                elseif not paths[neighbour] then
                    paths[neighbour], queue[#queue + 1] = path, neighbour
                end
            end
        end)
    end
    return paths, found
end

local function private_require()
    for value in pairs((walk({ tn }))) do
        if type(value) == "table" and rawget(value, "internal") and rawget(value, "require") then
            return value.require
        end
    end
    error("the walk did not reach the module's own require")
end

-- Loads each of the named parts that will load, and walks from those and one of each kind of
-- object. Returns the powers found, and the core table.
return function(parts)
    local load_part, t = private_require(), tn.ones({ 2, 2 })
    local roots = { tn, t, t.shape, t:to_dlpack(), tn.random.new(1), tn.exclusive(t), (t:rows()) }
    local function keep_pending(x)
        roots.freed = x:broadcast_to({ 1200, 2, 2 }) + 1
        return x + 1
    end
    local fused = tn.fuse(setfenv and setfenv(keep_pending, {}) or keep_pending)
    roots.fused, roots.result = fused, fused(t)
    for name in parts:gmatch("%S+") do
        roots[name] = select(2, pcall(load_part, name))
    end
    return select(2, walk(roots)), load_part("moontensor.core")
end
