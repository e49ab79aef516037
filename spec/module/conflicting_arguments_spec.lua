-- Arguments that are each fine alone, and so escape the sweep, but make no sense together.
local tn = require("moontensor")
local expect = require("spec.support.expect")
local runtime = require("spec.support.runtime")

describe("a refusal names the function and the fault, in", function()
    for _, case in ipairs({
        { "asarray(ones(1), {exclusive = true, copy = false})", "copy is false" },
        { "zeros(2, {exclusive = true, device = 'opencl:0'})", "exclusive", "opencl:0" },
        { "reshape(ones(4), {2, 2}, 1)", "surplus argument #3" },
        { "max(ones(2), ones(2))", "surplus argument #2", "use maximum" },
        { "min(ones(2), ones(2))", "surplus argument #2", "use minimum" },
        { "sum(ones(2), ones(2))", "surplus argument #2", "the arguments are" },
        { "where(ones(2, 'bool'))", "missing argument #2", "use nonzero" },
        { "slice(ones(4), 1, 1, 2, 1, 1)", "at most 5", "6" },
        { "cumulative_sum(ones(2), {dtype = 'bool'})", "dtype", "bool" },
        { "bincount({1, 2}, {minlength = -1})", "minlength", "-1" },
        { "bincount({1, 2}, ones(2, 'complex64'))", "weights", "complex64" },
        { "histogram({1}, {0, 1, 2}, {range = {0, 1}})", "range", "edges" },
        { "searchsorted({3, 1, 2}, 2, {sorter = {2, 3, 9}})", "sorter", "9" },
        { "unique_all({1, 2}, {base = 2})", "base", "2" },
        { "nn.linear(ones(3), ones{2, 4})", "(3)", "(2, 4)" },
        { "nn.layer_norm(ones{2, 2}, {2}, ones(3))", "weight", "(2)", "(3)" },
        { "nn.batch_norm(ones{1, 1}, {0}, {1}, {eps = -1})", "eps", "-1" },
        { "nn.conv2d(ones{1, 3, 2, 2}, ones{2, 1, 1, 1}, {groups = 2})", "3 channels", "2 groups" },
        { "nn.relu(ones(2), {where = ones(2, 'bool')})", "where", "out" },
        { "linalg.solve(ones{1, 1}, ones(1, 'float8_e5m2'))", "float8_e5m2", "astype" },
    }) do
        it(case[1], function()
            local call = runtime.compile("local tn, ones = ... tn." .. case[1])
            expect.raises(function()
                call(tn, tn.ones)
            end, case[1]:match("^[^(]+") .. ": ", runtime.unpack(case, 2))
        end)
    end
end)
