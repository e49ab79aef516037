-- Transfers inside tn.fuse, while operations on their host side are still waiting to run.
local tn = require("moontensor")

local DEVICE = os.getenv("MOONTENSOR_TEST_DEVICE") or "opencl:0"
local SIZE = 2 ^ 20

-- Each takes two host tensors, one on the device, and the options of its copies.
local PROGRAMS = {
    ["uploads a result, and computes on its download"] = function(a, b, _, options)
        return (a * 2 + b):to(DEVICE, options):to("cpu", options) - a
    end,
    ["uploads a result that it casts, reverses or repeats"] = function(a, b, there, options)
        local cast = (a + b):astype("int32", { device = DEVICE })
        local reversed = (a - b):flip():to(DEVICE, options)
        there:reshape(4, -1):copy_((a * b)[{ { 1, SIZE / 4 } }], options)
        return cast, reversed
    end,
    ["uploads between two writes to the source"] = function(a, b, there, options)
        there:copy_(a:add_(b), options)
        return a:mul_(3)
    end,
    ["downloads between two reads of the target"] = function(a, b, there, options)
        local before = a * b
        a:copy_(there, options)
        return before, a * b
    end,
    ["downloads between two writes to the target"] = function(a, b, there, options)
        a:add_(b)
        a[{ { 1, SIZE / 2 } }]:copy_(there[{ { step = 2 } }], options)
        return a:mul_(b)
    end,
    ["downloads into a result"] = function(a, b, there, options)
        return (a + b):copy_(there, options) + 1
    end,
    ["assigns in either direction"] = function(a, b, there, _)
        there[{ { step = 2 } }] = (a + b)[{ { 1, SIZE / 2 } }]
        local before = b * 2
        b[{ {} }] = there
        return before + b
    end,
    ["frees a result as soon as its upload has begun"] = function(a, b, there, options)
        local result = a * b
        there:copy_(result, options)
        result:free()
        return a - b
    end,
    ["exports a result onto the device"] = function(a, b, _, _)
        local exported = tn.from_dlpack((a + b):to_dlpack({ device = DEVICE }))
        local imported = tn.from_dlpack(a - b, { device = DEVICE })
        return exported, tn.from_dlpack(imported:to_dlpack({ device = "cpu" })) * 2
    end,
    ["keeps a device result beside a host one"] = function(a, b, _, options)
        local sum = a + b
        return sum:to(DEVICE, options), sum * 2, tn.asarray(sum - 1, { device = DEVICE })
    end,
}

-- The program's results, then its arguments as it left them.
local function outcome(program, options)
    local a = tn.arange(SIZE, "float32") % 101
    local b, there = a:flip() + 1, (a * 7):to(DEVICE)
    local tensors = { program(a, b, there, options) }
    for _, argument in ipairs({ a, b, there }) do
        tensors[#tensors + 1] = argument
    end
    return tensors
end

for _, async in ipairs({ false, true }) do
    describe(
        ("a fused function, with %s and async = %s,"):format(DEVICE, tostring(async)),
        function()
            for name, program in pairs(PROGRAMS) do
                it(name, function()
                    local wanted = outcome(program, { async = async })
                    local actual = outcome(tn.fuse(program), { async = async })
                    assert.equal(#wanted, #actual)
                    for k, tensor in ipairs(actual) do
                        assert.equal(wanted[k].device, tensor.device)
                        assert(
                            tensor:to("cpu") == wanted[k]:to("cpu"),
                            "tensor " .. k .. " differs"
                        )
                    end
                end)
            end
        end
    )
end
