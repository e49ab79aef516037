local tn = require "moontensor"

local rows = {}

function rows.get(a)
    local total, columns = 0, a:len(2)
    for i = 1, #a do
        for j = 1, columns do
            total = total + a:get(i, j)
        end
    end
    return total
end

function rows.set(a)
    local columns = a:len(2)
    for i = 1, #a do
        for j = 1, columns do
            a:set(i, j, j - 1)
        end
    end
    return a
end

local function raw_get(pointer, side)
    local total = 0
    for i = 0, side - 1 do
        for j = 0, side - 1 do
            total = total + pointer[i * side + j]
        end
    end
    return total
end

local function raw_set(pointer, side)
    for i = 0, side - 1 do
        for j = 0, side - 1 do
            pointer[i * side + j] = j
        end
    end
end

local function seconds(work, ...)
    local start = os.clock()
    for _ = 1, 200 do
        work(...)
    end
    return os.clock() - start
end

---How many times longer `checked` takes than `raw`; nil without the FFI.
local function slowdown(checked, raw, side)
    if not jit then
        return nil
    end
    local a = tn.ones({ side, side }, "float32")
    local pointer = require("ffi").cast("float *", a:data_ptr())
    local least_checked, least_raw = math.huge, math.huge
    for _ = 1, 15 do
        least_checked = math.min(least_checked, seconds(checked, a))
        least_raw = math.min(least_raw, seconds(raw, pointer, side))
    end
    assert(rows.get(a) == raw_get(pointer, side))
    return least_checked / least_raw
end

function rows.get_slowdown(side)
    return slowdown(rows.get, raw_get, side)
end

function rows.set_slowdown(side)
    return slowdown(rows.set, raw_set, side)
end

return rows
