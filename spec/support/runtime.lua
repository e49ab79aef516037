-- Which Lua this is, and what differs between them.
local jit = rawget(_G, "jit")

local runtime = {
    version = tonumber(_VERSION:match("%d$")) + 50, -- 51 for Lua 5.1 and LuaJIT, up to 55
    is_luajit = jit ~= nil,
    is_compiling = jit ~= nil and jit.status(),
    has_integers = math.type ~= nil,
    is_windows = package.config:sub(1, 1) == "\\",
    -- ThreadSanitizer would report the specs that race on purpose.
    detects_races = (os and os.getenv("LD_PRELOAD") or ""):find("tsan") ~= nil,
    is_sanitized = (os and os.getenv("LD_PRELOAD") or ""):find("[at]san") ~= nil,
    unpack = table.unpack or unpack,
}

-- Compiles syntax that only some Luas have, such as `a // b`. The chunk's arguments are `...`.
function runtime.compile(source)
    return assert((loadstring or load)(source))
end

-- Collects until finalisers have run and what they released is gone too.
function runtime.collect()
    if jit then
        jit.flush() -- a trace keeps the closures that it called alive, and so their tensors
    end
    for _ = 1, 3 do
        collectgarbage()
    end
end

-- A value that calls `finaliser` when it is collected. Tables have no __gc before Lua 5.2.
function runtime.on_collect(finaliser)
    local newproxy = rawget(_G, "newproxy")
    if not newproxy then
        return setmetatable({}, { __gc = finaliser })
    end
    local proxy = newproxy(true)
    getmetatable(proxy).__gc = finaliser
    return proxy
end

return runtime
