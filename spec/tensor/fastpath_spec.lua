-- That LuaJIT compiles element access, and safely. What the calls return is in elements_spec.lua.
local child = require("spec.support.child")
local runtime = require("spec.support.runtime")

-- Runs in a fresh process, so that no other spec's traces count. It prints whether the loop became
-- one looping trace, which a call to C would prevent, and the kilobytes that it then allocates.
local PROBE = [[
    local util, tn = require("jit.util"), require("moontensor")
    local vector, matrix = tn.ones(8, "DTYPE"), tn.ones({ 8, 8 }, "DTYPE")
    local batch, one = tn.ones({ 2, 2, 2, 8 }, "DTYPE"), vector:totable()[1]
    PRELUDE
    local function loop(count)
        local value
        for n = 1, count do
            local i = n % 8 + 1
            BODY
        end
        return value
    end
    local started, compiled = {}, false
    jit.attach(function(event, trace, where)
        if event == "start" then
            started[trace] = where
        elseif event == "stop" and started[trace] == loop then
            compiled = compiled or util.traceinfo(trace).linktype == "loop"
        end
    end, "trace")
    loop(20000)
    collectgarbage("stop")
    local before = collectgarbage("count")
    loop(100000)
    io.write(tostring(compiled), " ", collectgarbage("count") - before)
]]

local function probe(body, dtype, prelude)
    local parts = { BODY = body, DTYPE = dtype or "float32", PRELUDE = prelude or "" }
    local compiled, kilobytes = child.output((PROBE:gsub("%u+", parts))):match("^(%a+) (.*)$")
    return compiled == "true", tonumber(kilobytes)
end

local function assert_compiles(...)
    local compiled, kilobytes = probe(...)
    assert.is_true(compiled, "did not compile: " .. (...))
    -- Late side traces take some kilobytes. One object in each turn would take over 1,500.
    assert.is_true(kilobytes < 100, kilobytes .. " KB allocated: " .. (...))
end

describe("the fast path", function()
    it("is left out where the FFI or the debug library is missing", function()
        for _, removal in ipairs { "debug = nil", "package.preload.ffi = nil" } do
            local output = child.output([[local getinfo = debug.getinfo ]] .. removal .. [[

                local t = require("moontensor").tensor { 4, 5 }
                t[1] = 6
                io.write(getinfo(t.get).what, " ", ("%d"):format(t:get(1) + #t))]])
            assert.equal("C 8", output)
        end
    end)

    if not runtime.is_compiling then
        it("is left out when nothing would compile it", function()
            assert.equal("C", debug.getinfo(require("moontensor").zeros(1).get).what)
        end)
        return
    end

    it("gives way to C while the compiler is off", function()
        local output = child.output([[
            local t = require("moontensor").ones(1)
            for _, switch in ipairs { jit.off, jit.on } do
                switch()
                collectgarbage()
                io.write(debug.getinfo(t.get).what, " ", t:get(1), " ")
            end]])
        assert.equal("C 1 Lua 1 ", output)
    end)

    -- A hook stands in for another thread. It interrupts one `get` at each instruction in turn.
    local INTERRUPTED_GET = [[
        local tn = require("moontensor")
        local t, other = tn.empty(1, "DTYPE"), tn.full(1, 7, "DTYPE")
        -- The bits that LuaJIT uses for `true`, as a float32 and as a float64.
        local bytes = t.itemsize == 4 and "\0\0\244\255" or "\0\0\0\0\0\128\254\255"
        local disguised = tn.frombytes(bytes, "DTYPE")
        jit.opt.start("hotloop=30000") -- compiled code runs no hooks
        local seen, turn, ran = {}, 0, true
        while ran do
            turn, ran = turn + 1, false
            t:fill_(2.5)
            debug.sethook(function()
                debug.sethook()
                ran = true
                INTERRUPTION
            end, "", turn)
            local value = t:get(1)
            debug.sethook()
            seen[tostring(value)] = true
        end
        local values = {}
        for value in pairs(seen) do
            values[#values + 1] = value
        end
        table.sort(values)
        io.write(table.concat(values, " "))
    ]]

    local function values_read(dtype, interruption)
        local parts = { DTYPE = dtype, INTERRUPTION = interruption }
        return child.output((INTERRUPTED_GET:gsub("%u+", parts)))
    end

    for _, dtype in ipairs { "float32", "float64" } do
        it("reads a " .. dtype .. " as a number, whenever a NaN is written over it", function()
            assert.equal("2.5 nan", values_read(dtype, "t:copy_(disguised)"))
        end)

        it("reads its own " .. dtype .. ", whenever another is read in between", function()
            assert.equal("2.5", values_read(dtype, "other:get(1) disguised:get(1)"))
        end)
    end

    it("compiles each form of access", function()
        assert_compiles("value = matrix:get(i, 2)")
        assert_compiles("matrix:set(-i, 2, n)")
        assert_compiles("value = vector[i]")
        assert_compiles("vector[i] = n")
        assert_compiles("value = #matrix + matrix:len(2) + matrix:len(-1)")
        assert_compiles("batch:set(1, 2, 1, i, batch:get(2, 1, 2, i))")
        assert_compiles("value = matrix.reshape")
    end)

    it("compiles for every dtype that the FFI has", function()
        local dtypes = require("spec.support.dtypes")
        for _, dtype in ipairs(dtypes.join({ "bool", "float64" }, dtypes.integer)) do
            assert_compiles("matrix:set(i, 1, one) value = vector[i]", dtype)
        end
    end)

    it("compiles a loop with many accesses", function()
        assert_compiles("value = 0" .. (" + matrix:get(i, 3)"):rep(18))
    end)

    it("still compiles after the same functions went to C many times", function()
        local prelude = [[
            local half = tn.ones(8, "float16")
            for _ = 1, 3000 do
                pcall(matrix.get, matrix, 0, 0)
                half:set(1, half:get(2) + matrix.ndim + #matrix[1])
                half[1] = half[2]
            end]]
        assert_compiles("matrix:set(i, 1, matrix:get(i, 2)) vector[i] = vector[1]", nil, prelude)
    end)

    it("is told apart from a call to C by these specs", function()
        assert.is_false((probe("value = matrix:get_string(i, 2)", "int64")))
    end)
end)
