-- What the prompt adds to the error of a line of Python. spec/peers/hints/lines_spec.lua checks
-- against NumPy that the lines it offers are right.
local Session = require("moontensor.repl.session")
local child = require("spec.support.child")
local runtime = require("spec.support.runtime")
local support = require("spec.explore.support")
local tn = require("moontensor")

describe("a line that is typed as for NumPy", function()
    local session, a

    local function hint_for(source)
        local chunk, message = session:compile(source)
        assert(chunk or message, source .. " is taken as unfinished")
        if chunk then
            local ok, result = pcall(chunk)
            message = not ok and tostring(result) or nil
        end
        return session:hint(source, message)
    end

    local function expect_advice(cases)
        for source, fragment in pairs(cases) do
            local hint = hint_for(source) or "no hint"
            assert(hint:find(fragment, 1, true) and not hint:find("write:"), source .. ": " .. hint)
        end
    end

    before_each(function()
        session, a = Session.new(), tn.range(1, 6):reshape(2, 3)
        local rng, list = tn.random.new(1), { 5, 6 }
        for name, value in pairs({ tn = tn, a = a, b = a.T, n = 2, rng = rng, list = list }) do
            session.locals[name] = value
        end
    end)

    it("is pointed to functions that NumPy keeps elsewhere", function()
        expect_advice({
            ["np.maximum.accumulate(a)"] = "a:cumulative_max(axis)",
            ["np.lib.stride_tricks.sliding_window_view(a, 2)"] = "a:sliding_window(n, axis)",
            ["np.add.outer(a, b)"] = "tn.add(a:expand_dims(2), b)",
            ["max(a)"] = "use a:max()",
            ["np.where(a > 2)"] = "mask:nonzero()",
        })
    end)

    it("is shown in our spelling", function()
        for source, line in pairs({
            ["a @ b"] = "a:matmul(b)",
            ["unset @ b"] = "unset:matmul(b)",
            ["a.real + 2"] = "tn.real(a) + 2",
            ["np.percentile(a, 50)"] = "a:quantile(50 / 100)",
            ["a ** 2"] = "a ^ 2",
            ["a += 1"] = "a:add_(1)",
            ["n *= 1 + 2"] = "n = n * (1 + 2)",
            ["a > 3"] = "a:gt(3)",
            ["3 > a"] = "a:lt(3)",
            ["a:sum(1) > 3"] = "tn.gt(a:sum(1), 3)",
            ["a > 1 and not a > 4"] = "a:gt(1):logical_and(a:gt(4):logical_not())",
            ["n != 3 or a != nil"] = "n ~= 3 or a ~= nil",
            ["help(tn.sum)"] = "tn.help(tn.sum)",
            ["local c = [1, True]"] = "local c = {1, true}",
            ["a[{1, {2}}] ** 2"] = "a[{1, {2}}] ^ 2",
            ['print("a ** 2", n ** 2) -- a @ b'] = 'print("a ** 2", n ^ 2)',
            ["print([[a ** 2]], n ** 2)"] = "print([[a ** 2]], n ^ 2)",
        }) do
            assert.equal("  write:  " .. line, hint_for(source))
        end
        local masks = runtime.version >= 53 and "a:gt(1) & ~a:eq(4)"
            or "a:gt(1):logical_and(a:eq(4):logical_not())"
        assert.equal("  write:  " .. masks, hint_for("(a > 1) & ~(a == 4)"))
    end)

    it("is shown both ways if it may count from 0 or from 1", function()
        local form = "  if you counted from 0, as NumPy does:  %s\n"
            .. "  if you counted from 1, as we do:       %s"
        for source, lines in pairs({
            ["a[1, 2]"] = { "a[{2, 3}]", "a[{1, 2}]" },
            ["a[:, 1]"] = { "a[{{}, 2}]", "a[{{}, 1}]" },
            ["a[n - 1, -1]"] = { "a[{n, -1}]", "a[{n - 1, -1}]" },
            ["a:sum(axis=1)"] = { "a:sum(2)", "a:sum(1)" },
            ["list[1] += 1"] = { "list[2] = list[2] + 1", "list[1] = list[1] + 1" },
        }) do
            assert.equal(form:format(lines[1], lines[2]), hint_for(source))
        end
    end)

    it("is told what counts from 1", function()
        assert.equal("  write:  a[{1, 2}]\n  counting starts at 1", hint_for("a[0, 1]"))
        for source, fragment in pairs({
            ["a[1:2]"] = "a range includes its end",
            ["a[f(), -1]"] = "f() must count from 1",
            ["np.argsort(a)"] = "argsort takes or gives count from 1",
            ["a.shape[0] + 1"] = "counting starts at 1",
        }) do
            assert.truthy(hint_for(source):find(fragment, 1, true), source)
        end
    end)

    it("gets general advice where a spelling would be a guess", function()
        expect_advice({
            ["a[unset:]"] = "use a[{1, {2, 3}}]",
            ["a[:-1:-1]"] = "use a[{1, {2, 3}}]",
            ["list[1:]"] = "only a tensor takes ranges",
            ["for n = 1, 2 do print(a[n, 1]) end"] = "use a[{1, {2, 3}}]",
            ["np.nonzero(a)[0]"] = "several results",
            ["np.where(a > 1)"] = "ours is tn.where(",
            ["np.add.reduceat(a, 1)"] = "?word searches",
            ["if n != 1 then n += 1 end"] = "a:ne(b)\n  for x += y",
            ["do print([1, 2], len(a)) end"] = "use {1, 2}",
            ["do print(len(a)) end"] = "use #a",
            ["do np.cumsum(a) end"] = "loaded as tn; for cumsum",
            ["print(1, sep=2)"] = "options go in a table",
            ["n = -1; a[n, 0] = 1"] = "use a[{1, {2, 3}}]",
            ["if n > 3:"] = "if x then ... end",
            ["for k in range(3):\n  print(k)\nk"] = "do ... end",
            ["a[np.flatnonzero(a[0]), :]"] = "for flatnonzero(a), use",
            ["1 < a < 3"] = "do not chain",
            ["a.sort()"] = "a:copy_(a:sort())",
            ["np.diff(a, 1)"] = "ours is tn.diff(",
            ["np.fft.fft(a, 1)"] = "ours is tn.fft.fft(",
            ["np.sort(a, axis=None)"] = "ours is tn.sort(",
            ["np.sum(a, where=a > 1)"] = "ours is tn.sum(",
            ["np.put(a, 1, 2)"] = "ours is tn.put(",
            ["rng.normal(size=3)"] = "ours is Generator:normal(",
            ["np.cumsum(a)"] = "our axes count from 1",
            ["np.random.rand(3)"] = "tn.random.new(seed)",
            ["np.vstack([a, a])"] = "tn.concat({a, b}, 1)",
            ["np.absent(a)"] = "there is no tn.absent",
            ["import numpy as np"] = "loaded already, as tn",
            ["f = lambda x: x + 1"] = "function(x) return y end",
            ["range(3)"] = "tn.arange(n)",
            ["local x = True"] = "True is nil in Lua",
        })
    end)

    it("names the comparisons for one inside a block, unless the error has", function()
        local hint = hint_for("for n = 1, 2 do print(a > n) end")
        assert.equal(runtime.version == 51, (hint or ""):find("as in a:gt(3)", 1, true) ~= nil)
    end)

    it("is not run", function()
        session.locals.touch = function()
            a:fill_(0)
        end
        for _, source in ipairs({ "a += 1", "a[0, 0] = 9", "touch() ** 2", "a:fill_(0) @ b" }) do
            assert.truthy(hint_for(source):find("write:"))
        end
        assert.equal(21, a:sum())
    end)

    it("is not seen in Lua that works, or fails for another reason", function()
        session.locals.np, session.locals.len, session.locals.True = {}, error, 1
        for _, source in ipairs({
            "a[1]",
            "a == 3",
            "True",
            "local s = [[1, 2], [3, 4]]",
            "a[1]:reshape(7)",
            "a:sum() > 3 and error()",
            "a == b or error()",
            "np.zeros(3)",
            "len(a)",
            "n > {}",
            "if a:any() = 1",
            'error("a[1, 2] ** 2") -- a @ b',
            "error([[1, 2]])",
            '"a ** 2" * * 1 --[[ a += 1 ]]',
            "pcall(function() local c, d = list[a:len(1)] end) )",
            "local import if import then end end",
        }) do
            assert.is_nil(hint_for(source), source)
        end
        assert.same({}, { session:compile("print[[0, 2], :]") })
    end)
end)

describe("a hint #posix", function()
    it("follows the error at the prompt, with no traceback", function()
        local typed = child.quote("tn.ones(2) ** 2\ntn.cumsum\ntn.linalg.norm(1)\n")
        local output = support.shell("printf %s " .. typed .. " | moontensor -i")
        assert.truthy(output:find("> stdin:1: [^\n]*\n  write:  tn.ones%(2%) ^ 2\n> "), output)
        assert.falsy(output:find("traceback") or output:find("%.lua:"), output)
    end)

    it("leaves a script's own calls in its traceback", function()
        local script = "local function f() return tn.cumsum end f()"
        local output = support.shell("moontensor -e " .. child.quote(script))
        assert.truthy(output:find(":1 in 'f'") and not output:find("%.lua:"), output)
    end)
end)
