-- Runs the recipes, and what the prompt offers for a line of Python, beside that Python.
local Session = require("moontensor.repl.session")
local recipes = require("moontensor.help.recipes")
local support = require("spec.files.support")
local tn = require("moontensor")

local LINES = [==[
a[1, 2]; a[:, 1]; a[-1, 0]; a[0][1]; a[1:, :2]; a[..., -1]; a[:, None]; a[np.newaxis, 0]; a[[2, 0]]
a[[0, 1], [2, 0]]; a[:, [0, -1]]; a[i, -i]; a[i - 1, i + 1]; x[-i:]; x[:-i]; x[i:2 * i + 1]
x[i:len(x)]; x[:len(x) // 2]; x[m][1:]; a[a.shape[0] - 1, 0]; x[x.size - 2:]
a[a > 0.5]; a[a[:, 0] > 0.5, 1:]; x[~m]; x[m & (x > 1)]
a @ b.T; a @ b.T @ a; -a ** 2; 2 ** -a; (-a) ** 2; 2 ** a ** 2; (a ** 2) ** 3; a * 2 @ b.T; x @ x
a - (b - a) ** 1; a / (b * 2) ** 1; (a + b).T @ a; - -a ** 2; a * 7 // 2; -x // 2 % 3; 7 // i ** 1
a > 0.5; 0.5 >= a; a <= b; x != 2; (x == 2) | (x < 0); (x > 0) & (x < 3) | m; ~(m | n); m & ~n
a.sum() > 3; a.sum(0) > 1; a.mean() != 2; np.abs(x) >= 2; abs(x); len(a); a.shape[0] * a.shape[-1]
a.sum(axis=1); a.sum(1); a.max(axis=-1, keepdims=True); a.std(axis=0, ddof=1); a.sum(axis=(0, 1))
np.mean(a, 0); np.sum(a, axis=None); a.cumsum(axis=1); np.cumsum(a - b, 0); a.ravel()
np.concatenate([a, b], axis=0); np.stack((a, b), axis=2); np.take(x, [0, 2]); np.roll(a, 1, axis=0)
np.array([[1, 2], [3, 4]]) @ [1, 2]; np.array([[[1], [2]], [[3], [4]]]); np.array([True, False])
np.zeros((2, 3), dtype=np.float32); np.linspace(0, np.pi, num=5); (a * 9).astype(int); np.eye(2)
np.diff(a, axis=0); np.diff(x, n=2); np.quantile(a, 0.5, axis=1); np.percentile(x, 10 + 15)
a.reshape(-1, 1); np.linalg.inv(a @ a.T); np.isnan(a) | (a > 0.5); a.any(axis=0) & (a[0] > 0.5)
np.linalg.norm(a - b) ** 2; np.power(a + 1, 2) * 2; np.where(m, x, 0); np.moveaxis(a, 0, 1)
np.swapaxes(a, 0, 1); np.clip(x, 0, 2); np.sort(a, axis=0); np.expand_dims(a, 0); np.flip(a, 1)
np.logspace(0, 2, 3, base=2); np.trapezoid(a, axis=0); np.radians(x)
np.repeat(x, 2, 0); np.gradient(a, axis=1); np.polyval([1, 2], x); np.unique(x); np.tile(x, 2)
np.array([1, 2], dtype=np.int32); np.array([1, 2], np.uint8); np.percentile(x, [25, 75])
np.ones(3, int)
a += 1; a -= b; a *= a - b; a /= 2; a **= 2; a //= 0.25; a %= 0.25; a[0] += 1; a[1, 2] *= 2 + 1
a[a > 0.5] -= 1; a[:, [0, 2]] += 1; a[:, 0] = 0; a[a == a.max()] = 0; a = a @ b.T # it's a comment
]==]

local function sample(length, rows)
    local rng = tn.random.new(length)
    local x = rng:integers(-3, 6, { length }):astype("float64")
    return {
        a = rng:uniform({ rows, 4 }),
        b = rng:uniform({ rows, 4 }),
        x = x,
        y = rng:integers(0, 9, { 5 }):astype("float64"),
        m = rng:uniform({ length }):gt(0.4),
        n = rng:uniform({ length }):gt(0.5),
        i = tn.tensor(2, "int64"),
        groups = rng:permutation(length) % 3 + 1,
        keys = x * 2.5,
        bytes = rng:integers(0, 255, { 3 }):astype("uint8"),
    }
end

local function session_with(variables)
    local session = Session.new()
    session.locals.tn = tn
    for name, value in pairs(variables) do
        session.locals[name] = value.ndim == 0 and value:item() or value:copy()
    end
    return session
end

-- Gives whether a line ran, and then its value, `a` after a statement, or its error.
local function enter(session, line)
    local chunk, message = session:compile(line)
    if not chunk then
        return false, assert(message, line)
    end
    local ok, result = pcall(chunk)
    return ok, result == nil and session.variables.a or result
end

-- Asserts that ours(k, variables) gives what Python gives for line k, on every sample.
local function compare(lines, samples, ours)
    local folder, wrong = support.folder(), {}
    finally(folder.remove)
    folder("lines.txt", table.concat(lines, "\n"))
    for number, variables in ipairs(samples) do
        tn.save(folder("variables" .. number .. ".npz"), variables)
    end
    local python = assert(os.getenv("MOONTENSOR_PYTHON"), "run this with `make test-peers`")
    support.shell("env", python, "spec/peers/hints/lines.py", folder.root)
    local answers = tn.load(folder("answers.npz"))
    for number, variables in ipairs(samples) do
        for k, line in ipairs(lines) do
            local theirs = answers[("variables%d %d"):format(number, k)]
            local code, ok, value = ours(k, variables)
            value = ok and tn.asarray(value) or value
            local is_widened = ok and value.dtype == "float64" and theirs.dtype == "int64"
            local is_alike = ok
                and value.shape == theirs.shape
                and (value.dtype == theirs.dtype or is_widened)
                and tn.allclose(value, theirs, { rtol = 1e-9, atol = 1e-7, equal_nan = true })
            wrong[#wrong + 1] = not is_alike and ("%s: %s: %s"):format(line, code, tostring(value))
                or nil
        end
    end
    assert(#wrong == 0, table.concat(wrong, "\n"))
end

local function compare_recipes(chosen, samples)
    local lines = {}
    for k, recipe in ipairs(chosen) do
        lines[k] = recipe[2]
    end
    compare(lines, samples, function(k, variables)
        return chosen[k][3], enter(session_with(variables), chosen[k][3])
    end)
end

local function compare_respelled(lines)
    compare(lines, { sample(7, 3) }, function(k, variables)
        local session = session_with(variables)
        local ok, outcome = enter(session, lines[k])
        if ok then -- as masks' operators are, from Lua 5.3 on
            return "as typed", ok, outcome
        end
        local hint = session:hint(lines[k], outcome) or "no hint"
        local code = hint:match("^  write:  ([^\n]*)") or hint:match("NumPy does:  ([^\n]*)")
        return code or hint, enter(session_with(variables), code or 'error("no line")')
    end)
end

describe("beside NumPy and pandas", function()
    it("a recipe gives the same result", function()
        compare_recipes(recipes.all, { sample(3, 2), sample(8, 4), sample(21, 5) })
    end)

    it("a recipe that passes over NaN gives the same result with NaN", function()
        local chosen, gaps = {}, sample(21, 2)
        for _, recipe in ipairs(recipes.all) do
            chosen[#chosen + 1] = recipe[1]:find("passing over NaN") and recipe or nil
        end
        gaps.x[{ { step = 4 } }] = 0 / 0
        assert.is_not_nil(chosen[1])
        compare_recipes(chosen, { gaps })
    end)

    it("a respelled line gives the same result", function()
        local lines = {}
        for line in LINES:gmatch("[^;\n ][^;\n]*") do
            lines[#lines + 1] = line
        end
        local bounds = { "", "0", "1", "3", "7", "9", "-1", "-2", "-7", "-9" }
        for _, start in ipairs(bounds) do
            for _, stop in ipairs(bounds) do
                for _, step in ipairs({
                    "",
                    ":2",
                    stop ~= "-1" and ":-1" or nil,
                    stop ~= "-1" and ":-3" or nil,
                }) do
                    lines[#lines + 1] = ("x[%s:%s%s]"):format(start, stop, step)
                end
            end
        end
        compare_respelled(lines)
    end)
end)
