local tn = require "moontensor"

local path = os.getenv("BENCH_FILE")

local rows = {}

local function options_for(has_records)
    return has_records == 1 and { dates = true, categories = true } or {}
end

function rows.load(rounds, has_records)
    local least = math.huge
    for _ = 1, rounds do
        local start = os.clock()
        local result = tn.load(path, options_for(has_records))
        least = math.min(least, os.clock() - start)
        local wanted = tn.mmap(path .. ".bin"):view(result.dtype)
        local flat = result:flatten()
        assert(flat == wanted, "the values are not the peer's")
        flat:free()
        result:free()
    end
    return least
end

---The most bytes that this process has had resident; nil on other systems than Linux.
local function peak()
    local file = io.open("/proc/self/status")
    return file and tonumber(file:read("*a"):match("VmHWM:%s*(%d+)")) * 1024
end

function rows.growth()
    local before = peak()
    tn.load_csv(path)
    return before and peak() - before
end

function rows.map()
    local least = math.huge
    for _ = 1, 20 do
        local start = os.clock()
        for _ = 1, 50 do
            tn.load(path, { mmap = true }):free()
        end
        least = math.min(least, os.clock() - start)
    end
    return least
end

return rows
