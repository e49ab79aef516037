-- Operations that ask for scratch space only at a size that the hunts' small calls do not reach.
local hosted = require("spec.embed.hosted")

local STARVE = [[
    local function work() return %s end
    local wanted = work()
    local result, allowed = require("spec.embed.starve")(tn, host, work, "work")
    assert(allowed > 1, "it needs no scratch space")
    return assert(result == wanted)]]

local WIDE_FUSION = [[
    local parts = {}
    for k = 1, 14 do
        parts[k] = tn.full({ 500, 2 }, k, "complex128")[{ {}, 1 }]
    end
    local total = tn.fuse(function(...)
        local sum = 0
        for _, part in ipairs({ ... }) do
            sum = sum + part
        end
        return sum
    end)]]

describe("scratch space that is refused gives an error and no leak #posix", function()
    for name, case in pairs({
        ["a product"] = { "local x = tn.ones({ 70, 70 }, 'int32')", "x:matmul(x)" },
        ["a variance down long columns"] = { "local x = tn.ones({ 4096, 200 })", "x:var(1)" },
        ["a sample"] = { "", "tn.random.new(1):choice(10 ^ 6, 2000, { replace = false })" },
        ["a fusion of many strided tensors"] = {
            WIDE_FUSION,
            "total((table.unpack or unpack)(parts))",
        },
    }) do
        it("in " .. name, function()
            hosted({ allocator = true, threads = 2 }, case[1] .. "\n" .. STARVE:format(case[2]))
        end)
    end
end)
