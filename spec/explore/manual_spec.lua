local catalog = require("moontensor.help.catalog")
local child = require("spec.support.child")
local examples = require("spec.explore.examples")
local expect = require("spec.support.expect")
local runtime = require("spec.support.runtime")
local scratch = require("spec.support.scratch")
local support = require("spec.explore.support")
local tn = require("moontensor")

local function problems_from(call)
    local source = 'require("spec.explore.examples").' .. call
    local output, status = support.shell("lua -e " .. child.quote(source))
    return status == 0 and output or ("status %d: %s"):format(status, output)
end

-- The complaint about an example that shows nothing holds all that it printed.
local function help_text(subject)
    return examples.check_entry({ example = "tn.help(" .. subject .. ")", shows = "" })
end

describe("the reference", function()
    it("has an entry for every public function, and for nothing else", function()
        local functions, wrong = catalog.functions(), {}
        for name in pairs(functions) do
            wrong[#wrong + 1] = not catalog.entries[name] and name .. " has no entry" or nil
        end
        for name in pairs(catalog.entries) do
            wrong[#wrong + 1] = not functions[name] and name .. " does not exist" or nil
        end
        for name in pairs(debug.getmetatable(tn.random.new(1)).__index) do
            wrong[#wrong + 1] = not functions["Generator:" .. name] and name or nil
        end
        table.sort(wrong)
        assert(#wrong == 0, table.concat(wrong, "\n") .. "\n(a new topic needs `make docs`)")
    end)

    it("gives every function an example, but for the one that always raises", function()
        local lacking = {}
        for name, entry in pairs(catalog.entries) do
            lacking[#lacking + 1] = not (entry.example and entry.shows) and name or nil
        end
        assert.same({ "equal" }, lacking)
    end)

    it("has examples that print what they show #posix #lapack", function()
        assert.equal("", problems_from("report_help()"))
    end)
end)

describe("#posix #lapack the examples of", function()
    local pages = "README.md\n" .. scratch.list("docs"):gsub("[^\n]+", "docs/%0")
    for page in pages:gmatch("([^\n]+%.md)\n") do
        local tags = page:find("pictures") and " #codecs" or ""
        it(page .. " print what they show" .. tags, function()
            assert.equal("", problems_from(("report_page(%q)"):format(support.root .. "/" .. page)))
        end)
    end
end)

describe("the table for NumPy and Torch7 users #posix #lapack", function()
    it("has code that runs", function()
        local output =
            problems_from(("run_last_column(%q)"):format(support.root .. "/docs/from-numpy.md"))
        assert.is_true((tonumber(output) or 0) > 30, output)
    end)
end)

describe("the check of examples", function()
    it("finds wrong output, errors, and excused blocks that do not compile", function()
        for _, page in ipairs({
            "```lua\nprint(1 + 1) --> 3\n```",
            "```lua\nprint(2)\n```",
            "```lua\nlocal a = 2 --> 2\n```",
            "```lua\ntn.zeros(-1)\n```",
            "<!-- runs elsewhere: a host -->\n```lua\nlocal = 1\n```",
            "```text\n$ moontensor\n> 1 + 1\n3\n```",
        }) do
            assert.equal(1, #examples.check_page(page), page)
        end
        local good = "```lua\nlocal a = 2\n```\n```lua\nprint(a) --> 2\n```"
        assert.same({ {}, 2 }, { examples.check_page(good) })
    end)
end)

describe("help", function()
    it("finds a function by itself or by any spelling of its name", function()
        for subject, fragment in pairs({
            ["tn.sum"] = "tn.sum(x: Array, axis?: Axes, {",
            ['"t:sum"'] = "  --> tensor(",
            ['"tn.linalg.qr"'] = "tn.linalg.qr(",
            ["tn.ones(1).get"] = "Tensor:get(",
            ["tn.ones(1).add_"] = "`t:add_`",
            ["tn.random.new(1).normal"] = "Generator:normal(",
            ["tn.linalg"] = "  linalg.solve ",
            ["tn.ones(1)"] = "is_contiguous",
            ['"reductions"'] = "  argmax ",
            ['"pairwise"'] = "  sum ",
            ['"reshpae"'] = "did you mean t:reshape?",
            ['"recipes"'] = "a:flip(2).T",
            ['"rolling"'] = "x:sliding_window(3):mean(-1)",
            ['"polynomial"'] = "  polyfit ",
            ['"Group mean"'] = "groups:bincount(x) /",
            ['"percent"'] = "have a hint:\n  percentile, nanpercentile",
            [""] = "  creation ",
        }) do
            assert.truthy(help_text(subject):find(fragment, 1, true), subject)
        end
    end)

    it("refuses what is not ours", function()
        expect.refused("help", { string.rep }, "a function of moontensor")
    end)
end)

describe("an unknown name", function()
    it("suggests ours", function()
        for source, fragment in pairs({
            ["t:transpose()"] = "for NumPy's transpose(a), use a.T; with more axes",
            ["t.shpae"] = "did you mean t.shape?",
            ["t:narrow()"] = "first + n - 1); our axes count from 1",
            ["t:bool()"] = 'use t:astype("bool")',
            ["tn.fabs"] = "for fabs(a), use a:abs(), but integers stay integers",
            ["tn.rot90"] = "to rotate a matrix to the left, use a:flip(2).T; to rotate",
            ["tn.Zeros"] = "did you mean tn.zeros?",
            ["t:softmax()"] = "use tn.nn.softmax",
            ["t:nElement()"] = "for nElement(a), use a.size",
            ["tn.concatenate"] = "use tn.concat({a, b}, axis); our axes count from 1",
            ["tn.zeros(3, tn.bool)"] = "there is no tn.bool; a dtype is a string",
            ["tn.zeroes"] = "did you mean tn.zeros?",
            ["tn.linalg.norm"] = "tn.linalg.vector_norm",
            ["tn.random.randn"] = "tn.random.new(seed):normal",
        }) do
            local chunk = runtime.compile("local tn, t = ... return " .. source)
            expect.raises(function()
                chunk(tn, tn.ones(2))
            end, fragment)
        end
    end)

    it("gets no guess unless one slip explains it", function()
        local x = tn.ones(2)
        for _, name in ipairs({ "conv3d", "prelu", "bilinear", "relu_" }) do
            assert.is_nil(tn.nn[name])
        end
        for _, name in ipairs({ "vdot", "unflatten", "tril_", "sinc", "log3" }) do
            local message = expect.raises(function()
                return x[name]
            end)
            assert.matches('"' .. name .. '"$', message)
        end
        for _, dtype in ipairs({ "string", "float128", "int4", "complex32", "f4", "" }) do
            expect.refused("astype", { x, dtype }, '"; the dtypes are bool, int8 to')
        end
        for typed, dtype in pairs({ unit8 = "uint8", Float32 = "float32", floa16 = "float16" }) do
            expect.refused("astype", { x, typed }, 'did you mean "' .. dtype .. '"?')
        end
        expect.refused(
            "astype",
            { x, "float" },
            'NumPy means "float64" by it, and PyTorch "float32"'
        )
        expect.raises(function()
            tn.plot.line(x, { color = "red" })
        end, 'unknown option "color"; the options are: y, labels')
        expect.refused("sum", { x, { keepdim = true } }, 'did you mean "keepdims"? The options')
        expect.refused("einsum", { "i", x, { optimize = true } }, '"; the options are: dtype')
        expect.refused("einsum", { "i", x, { dtpye = "int8" } }, 'did you mean "dtype"?')
    end)

    it("is nil on the module when there is no advice", function()
        local probes = { "__index", "_NAME", "n", "toJSON", "a_later_function", "add_", 1, true }
        for _, key in ipairs(probes) do
            assert.is_nil(tn[key])
        end
    end)

    it("is never answered with a name that does not exist either", function()
        local functions, tensor = catalog.functions(), tn.ones({ 2, 2 })
        for _, hint in ipairs(require("moontensor.help.foreign").hints) do
            local advice = table.concat({ hint[3], hint.but or "", hint.note or "" }, " ")
            for name in advice:gmatch("tn%.([%w_.]+)") do
                assert.truthy(functions[name], name)
            end
            for name in advice:gmatch("%f[%w]a[.:]([%w_]+)") do
                assert.is_not_nil(tensor[name])
            end
            for name in hint[1]:gmatch("%S+") do
                assert.falsy(functions[name] or functions["Tensor:" .. name], name)
            end
        end
    end)
end)
