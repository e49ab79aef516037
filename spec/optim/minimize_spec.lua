-- Each least value is known in closed form. spec/peers/training_spec.lua compares with SciPy.
local tn = require("moontensor")
local expect = require("spec.support.expect")

local minimize = tn.optim.minimize

local function rosenbrock(p)
    return 100 * (p[2] - p[1] * p[1]) ^ 2 + (1 - p[1]) ^ 2
end

local function finds(wanted, tolerance, fn, start)
    local best, value, outcome = minimize(fn, start)
    expect.values(best, wanted, tolerance)
    expect.values(value, fn(best), 1e-12)
    assert.is_true(outcome.converged)
    return best
end

describe("minimize", function()
    it("takes nested tables, and leaves them unchanged", function()
        local w = tn.zeros({ 2, 1 }, "float32")
        local start = { a = { 0, w = w }, tied = w:alias(), name = "x", none = tn.zeros(0) }
        local best = minimize(function(p)
            return (p.a[1] - p.goal) ^ 2 + ((p.a.w - 1) ^ 2 + (p.tied - 3) ^ 2):sum()
        end, setmetatable(start, { __index = { goal = 5 } }))
        expect.values(best.a[1], 5, 1e-5)
        expect.tensor(best.a.w, "float32", { 2, 1 }, { { 2 }, { 2 } }, 1e-5)
        assert.is_true(rawequal(best.tied, best.a.w))
        assert.same({ "x", 5, 0, 0 }, { best.name, best.goal, start.a[1], w:abs():max() })
    end)

    it("does not depend on the scale of the value or the argument", function()
        for _, scales in ipairs({ { 1e-200, 1 }, { 1e200, 1 }, { 1, 1e-30 }, { 1, 1e30 } }) do
            local best, _, outcome = minimize(function(x)
                return (x / scales[2] - 3) ^ 2 * scales[1]
            end, scales[2])
            expect.values(best / scales[2], 3, 1e-9)
            assert.is_true(outcome.converged)
        end
    end)

    it("finds float32 unknowns of very different sizes", function()
        local sizes = tn.tensor({ 1e6, 1e-6 }, "float32")
        local best = minimize(function(p)
            return ((p / sizes - 3) ^ 2):sum() + 1
        end, sizes)
        expect.tensor(best / sizes, "float32", { 2 }, { 3, 3 }, 1e-3)
    end)

    it("backs away from NaN and infinity", function()
        finds(0.001, 1e-9, function(x)
            return 1000 * x - tn.log(x)
        end, 0.5)
        finds(0.2, 1e-9, function(x)
            return tn.lt(x, 0.1) and math.huge or (x - 0.2) ^ 2
        end, 0.5)
    end)

    it("converges where rounding never stops it, and at once if the start is flat", function()
        finds(0, 1e-9, function(x)
            return x ^ 4
        end, tn.tensor(1.3, "float32"))
        local outcome = select(3, minimize(tn.square, 0))
        assert.same({ converged = true, iterations = 0 }, outcome)
    end)

    it("stops early if it is told to", function()
        local _, value, outcome = minimize(rosenbrock, { 0, 0 }, { max_iterations = 3 })
        assert.same({ converged = false, iterations = 3 }, outcome)
        assert.is_true(value < 1)
        local best, rough, early = minimize(rosenbrock, { 0, 0 }, { tolerance = 0.1, history = 3 })
        assert.is_true(early.converged and rough > 1e-12)
        assert.is_true(tn.abs(tn.grad(rosenbrock)(best)):max() <= 0.1)
    end)

    it("does not converge without a least value, at an edge, or with a wrong gradient", function()
        local function walled(x)
            return x:lt(1) and math.huge or x * x
        end
        local wrong = tn.custom_grad(tn.square, function(gradient, _, x)
            return -2 * x * gradient
        end)
        for _, fn in ipairs({ tn.negative, walled, wrong }) do
            local _, value, outcome = minimize(fn, 2)
            assert.is_true(not outcome.converged and value <= 4 and outcome.iterations < 50)
        end
    end)

    it("refuses what it cannot begin with, and passes on the function's errors", function()
        for _, case in ipairs({
            { tn.log, -1, "must be finite; the value is nan" },
            { tn.sqrt, 0, "must be finite" },
            { tn.exp, tn.ones(2), "the result of fn must be a number" },
            { tn.sum, tn.ones(2, "int32"), "start must be a number, a float tensor" },
            { 1, 1, "fn must be a function" },
            { tn.exp, 1, "history must be at least 1", { history = 0 } },
            {
                function()
                    error("out of tea")
                end,
                1,
                "out of tea",
            },
        }) do
            expect.raises(function()
                minimize(case[1], case[2], case[4])
            end, "optim.minimize: ", case[3])
        end
    end)

    it("refuses to cut the gradient of an enclosing tn.grad", function()
        expect.raises(function()
            tn.grad(function(goal)
                return (
                    minimize(function(x)
                        return (x - goal) ^ 2
                    end, 0)
                )
            end)(1)
        end, "optim.minimize: the result of fn depends on", "tn.stop_gradient")
    end)
end)
