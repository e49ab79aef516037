local tn = require "moontensor"

local TEMPORARIES = 2000
local ELEMENTS = 2e6 -- 8 MB of float32

local rows = {}

local function make_temporaries(source)
    local total = 0
    for _ = 1, TEMPORARIES do
        total = total + (source + 1):get(ELEMENTS)
    end
    assert(total == 2 * TEMPORARIES)
end

---A figure of Linux's /proc/self/status in MB; nil on other systems.
local function status_megabytes(field)
    local file = io.open("/proc/self/status")
    if not file then
        return nil
    end
    local kibibytes = file:read("*a"):match(field .. ":%s*(%d+) kB")
    file:close()
    return tonumber(kibibytes) * 1024 / 1e6
end

---From the resident size before the loop to its peak.
function rows.growth()
    local source = tn.ones({ ELEMENTS }, "float32")
    local before = status_megabytes("VmRSS")
    make_temporaries(source)
    return before and status_megabytes("VmHWM") - before
end

function rows.seconds(live_megabytes)
    local tables = {}
    while collectgarbage("count") * 1024 < live_megabytes * 1e6 do
        tables[#tables + 1] = { #tables, 2, 3, 4 }
    end
    local source = tn.ones({ ELEMENTS }, "float32")
    local start = os.clock()
    make_temporaries(source)
    -- Returning the tables keeps them alive through the loop.
    return os.clock() - start, tables
end

return rows
