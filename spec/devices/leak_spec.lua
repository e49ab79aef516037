-- PoCL keeps device memory in the process, so a leak shows in its resident size. A GPU's does not,
-- but there the uploads add up to more than the device holds, so a leak ends in an error.
local tn = require("moontensor")

local DEVICE = os.getenv("MOONTENSOR_TEST_DEVICE") or "opencl:0"

local function resident_megabytes()
    local file = assert(io.open("/proc/self/status"))
    local kibibytes = file:read("*a"):match("VmRSS:%s*(%d+) kB")
    file:close()
    return kibibytes / 1024
end

describe("10,000 uploads to " .. DEVICE, function()
    it("leave memory flat, with no call to free or to the collector", function()
        local source = tn.ones(DEVICE:match("^cuda") and 16e6 or 256e3, "uint8")
        local function upload(count)
            for k = 1, count do
                source:to(DEVICE, { async = k % 2 == 0 })
            end
        end
        upload(2000)
        local before = resident_megabytes()
        upload(10000)
        assert.is_true(resident_megabytes() - before < 100) -- of 2,560 uploaded
    end)
end)
