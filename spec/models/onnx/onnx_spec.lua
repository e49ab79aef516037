local child = require("spec.support.child")
local expect = require("spec.support.expect")
local hosted = require("spec.embed.hosted")
local lfs = require("lfs")
local onnx = require("moontensor.onnx")
local processes = require("processes")
local scratch = require("spec.support.scratch")
local support = require("spec.models.onnx.support")
local tn = require("moontensor")

local folder

local function path_of(name)
    return folder .. "/" .. name .. ".onnx"
end

local function open(name, options)
    return onnx.load(path_of(name), options)
end

local function floats(values)
    return tn.tensor(values, "float32")
end

-- Source for another state or process, in which `model` is loaded.
local function with_model(name, source)
    local opening = 'local tn, onnx = require("moontensor"), require("moontensor.onnx") '
    return opening .. ("local model = onnx.load(%q) "):format(path_of(name)) .. source
end

local function refused(model, inputs, ...)
    expect.raises(function()
        model:run(inputs)
    end, "run: ", ...)
end

setup(function()
    folder = scratch.make()
    support.generate("small_models.py", folder)
end)

teardown(function()
    scratch.remove(folder)
end)

describe("a model", function()
    it("describes its inputs and outputs, even if a scope loaded it", function()
        local model = tn.scope(open, "add")
        assert.same(
            { { "a", "b" }, { "sum", "product" } },
            { model.input_names, model.output_names }
        )
        expect.tensor(model.inputs.a, "float32", { -1, 2 })
        assert.is_true(model.outputs.sum:accepts(tn.zeros({ 5, 2 }, "float32")))
        expect.tensor(open("scalars").inputs.flag, "bool", {})
        assert.equal("a float32 tensor of any shape", open("shapeless").inputs.x)
        assert.equal("a sequence", open("containers").outputs.list)
        assert.truthy(tostring(model):find("\n  input b: float32 (batch, 2)\n", 1, true))
        assert.is_nil(model.input)
    end)

    it("loads from a string, and with its weights in another file", function()
        local model = onnx.decode(support.contents(path_of("negate")))
        collectgarbage()
        expect.values(model:run({ x = { 1, 2 } }).y, { -1, -2 })
        local y = open("external"):run({ x = tn.ones(1024, "float32") }).y
        expect.same(y, tn.range(2, 1025):astype("float32"))
    end)

    it("refuses a bad source or option", function()
        local bytes = support.contents(path_of("add"))
        for _, case in ipairs({
            { "load", { folder .. "/absent.onnx" }, 'absent.onnx": No such file' },
            { "load", { folder }, "Is a directory" },
            { "load", { bytes }, "use onnx.decode" },
            { "load", {}, "path must be a string, got nil" },
            { "decode", { bytes:sub(1, 40) }, "ONNX Runtime says: " },
            { "decode", { "" }, "ONNX Runtime says: " },
            { "decode", { bytes, 2 }, "options must be a table" },
            { "decode", { bytes, { thread = 1 } }, '"thread"; the options are threads, ' },
            { "decode", { bytes, { threads = 0 } }, "whole number from 1, got 0" },
            { "decode", { bytes, { threads = 1.5 } }, "got 1.5" },
            { "decode", { bytes, { match_axes = 0 } }, "true or false" },
        }) do
            expect.raises(function()
                onnx[case[1]](case[2][1], case[2][2])
            end, "onnx." .. case[1] .. ": ", case[3])
        end
    end)

    it("can be freed twice, and then refuses to run", function()
        local model = open("negate")
        model:free()
        model:free()
        refused(model, { x = { 1 } }, "the model was freed")
        assert.same({ "x" }, model.input_names)
    end)

    it("asks for a colon", function()
        local model = open("negate")
        for _, name in ipairs({ "run", "free" }) do
            expect.raises(function()
                model[name]({ x = { 1 } })
            end, ("%s: call it with a colon, as in model:%s(...)"):format(name, name))
        end
    end)

    it("can be freed while a run reads its inputs", function()
        local model = open("negate")
        local inputs = setmetatable({}, {
            __index = function()
                model:free()
                return floats({ 1 })
            end,
        })
        refused(model, inputs, "the model was freed")
    end)

    it("is collected at a pace that its size sets", function()
        local bytes = support.contents(path_of("negate"))
        -- Field 6 is the model's own description, here of 2^21 bytes.
        bytes = bytes .. "\50\128\128\128\1" .. ("x"):rep(2 ^ 21)
        local models, count = setmetatable({}, { __mode = "v" }), 0
        for k = 1, 100 do
            models[k] = onnx.decode(bytes, { threads = 1 })
        end
        for _ in pairs(models) do
            count = count + 1
        end
        assert.is_true(count < 50, count)
    end)
end)

describe("an input", function()
    it("is refused if tn.grad traces it, even where it would be copied", function()
        local model = open("negate")
        tn.grad(function(x)
            refused(model, { x = x }, "tn.stop_gradient")
            refused(model, { x = x:flip(1) }, "tn.stop_gradient")
            return model:run({ x = tn.stop_gradient(x) }).y:sum()
        end)(floats({ 1, 2 }))
    end)

    it("is copied only if it is strided or exclusive", function()
        local model, x = open("negate"), tn.ones(2 ^ 18, "float32")
        local strided, exclusive = x:flip(1), tn.exclusive(x:copy())
        local frozen = tn.frozen(x:copy())
        collectgarbage()
        local settings = tn.configure({ memory_limit = tn.memory().live + 2 ^ 18 })
        finally(function()
            tn.configure(settings)
        end)
        assert.equal(-2 ^ 18, model:run({ x = x }).y:sum())
        assert.equal(-2 ^ 18, model:run({ x = frozen }).y:sum())
        refused(model, { x = strided }, 'input "x": ', "not enough memory")
        refused(model, { x = exclusive }, 'input "x": ', "not enough memory")
    end)

    it("may be any view, a table, a number or a boolean", function()
        local a = floats({ { 1, 3 }, { 2, 4 } }).T
        for _, b in ipairs({
            floats({ 10 }):broadcast_to({ 2, 2 }),
            tn.exclusive(tn.full({ 2, 2 }, 10, "float32")),
            { { 10, 10 }, { 10, 10 } },
        }) do
            expect.values(open("add"):run({ a = a, b = b }).sum, { { 11, 12 }, { 13, 14 } })
        end
        local results = open("scalars"):run({ count = 21, flag = false })
        expect.tensor(results.twice, "int64", {}, 42)
        expect.tensor(results.opposite, "bool", {}, true)
    end)

    it("is true for any byte but 0, as elsewhere", function()
        local mask = tn.frombytes("\0\1\255", { dtype = "bool" })
        expect.values(open("count"):run({ mask = mask }).y, { 0, 1, 1 })
    end)

    it("may be empty, or of any shape if the model allows it", function()
        local none = tn.zeros({ 0, 2 }, "float32")
        expect.tensor(open("add"):run({ a = none, b = none }).sum, "float32", { 0, 2 })
        expect.values(open("shapeless"):run({ x = { { { 2 } } } }).y, { { { -2 } } })
    end)

    it("may be a loan, until that ends", function()
        local model = open("add")
        local lent, take_back = require("lender").lend(1, true)
        local sum = model:run({ a = lent, b = lent }).sum
        local inputs = setmetatable({ a = lent }, {
            __index = function()
                take_back()
                return sum
            end,
        })
        refused(model, inputs, 'input "a": ', "loan has ended")
        refused(model, { a = sum, b = lent }, 'input "b": ', "loan has ended")
        expect.values(sum, { { 2, 20 } })
    end)

    it("is not held once the run has ended", function()
        local model = open("negate")
        collectgarbage()
        local before, x = tn.memory().live, tn.ones(2 ^ 18, "float32")
        model:run({ x = x })
        x:free()
        assert.is_true(tn.memory().live - before < 2 ^ 12)
    end)

    it("is computed first inside a fused function, and read before a later write", function()
        local model, x = open("negate"), tn.ones(2 ^ 16, "float32")
        local y = tn.fuse(function()
            x:add_(1)
            local first = model:run({ x = x }).y
            local second = model:run({ x = x * 10 }).y
            local third = model:run({ x = (x * 100):flip(1) }).y
            x:fill_(0)
            return first + second + third
        end)()
        expect.values({ y:min(), y:max(), x:max() }, { -222, -222, 0 })
    end)

    it("may be left out if it is optional or has a default", function()
        local model = open("optional")
        assert.same({ "x", "extra" }, model.input_names)
        local results = model:run({ x = { 1, 2 } })
        expect.values({ results.given:item(), results.y:totable() }, { false, { 2, 3 } })
        assert.is_nil(results.echo)
        results = model:run({ x = { 1, 2 }, extra = { 7, 8 }, w = { 10, 20 } })
        expect.values({ results.y:totable(), results.echo:totable() }, { { 11, 22 }, { 7, 8 } })
    end)

    it("is refused for its name, dtype or shape before the engine runs", function()
        local model, good, freed = open("add"), floats({ { 1, 2 } }), floats({ 1 })
        freed:free()
        refused(model, { a = good }, 'input "b" is missing')
        refused(model, { a = good, b = good, c = good }, 'no input "c"; its inputs are a, b')
        refused(model, { good, good }, "inputs must be given by name")
        refused(model, good, "inputs must be a table of tensors by name; the model's are a, b")
        for fragment, b in pairs({
            ["expected dtype float32, got float64; convert with astype"] = tn.ones({ 1, 2 }),
            ["expected shape (batch, 2), got (1, 3)"] = floats({ { 1, 2, 3 } }),
            ["expected shape (batch, 2), got (2)"] = floats({ 1, 2 }),
            unsized = model.inputs.b,
            freed = freed,
            ['"text"'] = "text",
        }) do
            refused(model, { a = good, b = b }, 'input "b": ', fragment)
        end
        refused(open("scalars"), { count = 1.5, flag = true }, 'input "count": ', "1.5")
    end)

    it("must agree with the others on an axis that has a name", function()
        local inputs = { a = { { 1, 2 }, { 3, 4 } }, b = { { 1, 1 } } }
        local message = '"batch" is 2 on axis 1 of input "a", but 1 on axis 1 of input "b"'
        refused(open("add"), inputs, message)
        refused(open("square"), { x = { { 1, 2 } } }, '"n" is 1 on axis 1', "2 on axis 2")
        local sum = open("add", { match_axes = false }):run(inputs).sum
        expect.values(sum, { { 2, 3 }, { 4, 5 } })
    end)

    it("cannot be text", function()
        refused(open("words"), { text = { "a" } }, '"text" is a tensor of strings')
    end)
end)

describe("an output", function()
    it("is not copied, and outlives its model", function()
        local model, x = open("negate"), tn.ones(2 ^ 18, "float32")
        local before = tn.memory().live
        local y = model:run({ x = x }).y
        assert.is_true(tn.memory().live - before < 2 ^ 12)
        model:run({ x = x * 2 })
        model:free()
        assert.equal(-2 ^ 19, y:mul_(2):sum())
    end)

    it("reuses the memory of a large one that was dropped", function()
        local source = [[
            local x, is_seen, count = tn.ones(2 ^ 20, "float32"), {}, 0
            local function address()
                return tostring(model:run({ x = x }).y:data_ptr())
            end
            for _ = 1, 20 do
                local key = address()
                count, is_seen[key] = count + (is_seen[key] and 0 or 1), true
            end
            io.write(count)]]
        local count = tonumber(child.output(with_model("negate", source)))
        assert.is_true(count <= 2, count)
    end)

    it("brings no collection nearer once it is freed", function()
        local source = [[
            local x = tn.ones(2 ^ 20, "float32")
            local function run()
                model:run({ x = x })
            end
            tn.scope(run)
            collectgarbage()
            local weak = setmetatable({ {} }, { __mode = "v" })
            for _ = 1, 5 do
                model:run({ x = x }).y:free()
                tn.scope(run)
            end
            print(#weak)
            for _ = 1, 5 do
                run()
            end
            print(#weak)]]
        assert.equal("1\n0\n", child.output(with_model("negate", source)))
    end)

    it("outlives its Lua state and the module", function()
        local source = with_model("negate", "report(tn.send(model:run({ x = { 1, 2 } }).y))")
        local output = child.output(([[
            local ticket = require("processes").in_states(%q)
            local y = require("moontensor").receive(ticket:match("%%S+"))
            print(y:sum() == -3)
            y:free()]]):format(source))
        assert.equal("true\n", output)
    end)

    it("shares memory with no input, weight or other output", function()
        local model, x = open("aliases"), floats({ 1, 2 })
        for _ = 1, 2 do
            local results = model:run({ x = x })
            for name, values in pairs({
                x = { 1, 2 },
                same = { 1, 2 },
                row = { { 1, 2 } },
                w = { 5, 6 },
                folded = { -5, -6 },
            }) do
                expect.values(results[name], values)
                results[name]:fill_(0)
            end
        end
        expect.values(x, { 1, 2 })
        model = open("external")
        local w = model:run({ x = tn.zeros(1024, "float32") }).w
        model:free()
        assert.equal(1025 * 1024, w:mul_(2):sum())
    end)

    it("can be chosen, and must be if another is no tensor", function()
        local model, inputs = open("containers"), { x = { { 1, 2 } } }
        refused(model, inputs, 'output "list" is a sequence', "the option outputs")
        local results = model:run(inputs, { outputs = { "y" } })
        expect.values(results.y, { { -1, -2 } })
        for fragment, outputs in pairs({
            ['no output "z"; its outputs are y, list, odds'] = { "z" },
            ['"y" twice'] = { "y", "y" },
            ["outputs is empty"] = {},
            ["a list of names"] = "y",
        }) do
            expect.raises(function()
                model:run(inputs, { outputs = outputs })
            end, fragment)
        end
        assert.is_nil(
            open("add"):run({ a = inputs.x, b = inputs.x }, { outputs = { "sum" } }).product
        )
    end)
end)

describe("10,000 runs", function()
    -- Kept outputs would come to 640 MB, and a leak of 64 bytes in each run to 640 kB.
    it("leave memory flat, whether or not they raise", function()
        local source = with_model(
            "gather",
            [[
            local function resident()
                return tonumber(io.open("/proc/self/status"):read("*a"):match("RssAnon:%s*(%d+)"))
            end
            local x, at = tn.ones(3, "float32"), tn.zeros(2 ^ 14, "int64")
            local function run(count)
                for _ = 1, count do
                    model:run({ x = x, at = at })
                end
            end
            local function fail_too(count)
                for k = 1, count do
                    model:run({ x = x, at = { 0 } }).y:free()
                    assert(not pcall(model.run, model, { x = x, at = { 3 } }))
                    assert(not pcall(model.run, model, { x = x, at = x }))
                    collectgarbage(k % 50 == 0 and "collect" or "count")
                end
            end
            for _, work in ipairs({ fail_too, run }) do
                work(1000)
                local before = resident()
                work(10000)
                print(resident() - before)
            end]]
        )
        local small, large =
            child.output(source, { MOONTENSOR_THREADS = "1" }):match("(%S+)\n(%S+)")
        assert.is_true(tonumber(small) < 256, small)
        assert.is_true(tonumber(large) < 8192, large)
    end)
end)

describe("the engine", function()
    it("prints nothing, even for a model that it would warn of or fails to run", function()
        local source = [[
            io.write(select(2, pcall(model.run, model, { x = { 1, 2, 3 }, at = { 3 } })))]]
        assert.matches(
            "^run: ONNX Runtime says: [^\n]*$",
            child.output(with_model("gather", source))
        )
    end)

    it("explains a failure without its own source", function()
        refused(
            open("reshape"),
            { x = { 1 }, shape = { 2 } },
            "Message: The input tensor cannot be"
        )
    end)

    it("is loaded only after telemetry is turned off, and opens no socket", function()
        local source = with_model("negate", "model:run({ x = { 1 } })")
            .. ' assert(os.getenv("ORT_DISABLE_TELEMETRY") == "1")'
        local command =
            "env -u CI -u ORT_DISABLE_TELEMETRY strace -f -qq -e trace=%%network %s -e %s"
        command = command:format(os.getenv("MOONTENSOR_TEST_LUA"), child.quote(source))
        assert.same({ "", 0 }, { child.shell(command) })
        local module = os.getenv("MOONTENSOR_TEST_NATIVE") .. "/../moontensor/onnx.so"
        local needs = child.shell("readelf -d " .. child.quote(module))
        assert.truthy(needs:find("libc.so") and not needs:find("onnxruntime"), needs)
    end)

    it("follows the state's number of threads, up to the model's own", function()
        local source = [[
            local function threads()
                return tonumber(io.open("/proc/self/status"):read("*a"):match("Threads:%s*(%d+)"))
            end
            local function expect(count, of)
                assert(of:run({ x = { 1 } }).y[1] == -1)
                -- The system takes a moment to forget a thread that has been joined.
                for _ = 1, 1e5 do
                    if threads() == count then
                        return
                    end
                end
                error(threads() .. " threads", 2)
            end
            expect(3, model)
            tn.configure({ threads = 1 })
            expect(1, model)
            local capped = onnx.load(os.getenv("MODEL"), { threads = 2 })
            expect(1, capped)
            tn.configure({ threads = 3 })
            expect(2, capped)
            capped:free()
            expect(3, model)]]
        local environment = { MOONTENSOR_THREADS = "3", MODEL = path_of("negate") }
        assert.equal("", child.output(with_model("negate", source), environment))
    end)

    it("works in a forked child, which has lost its threads", function()
        local source = [[
            local fork, x = require("processes").in_fork, tn.ones({ 256, 256 }, "float32")
            local decoded = onnx.decode(io.open(os.getenv("MODEL"), "rb"):read("*a"))
            local y = model:run({ x = x }).y
            print(fork(function()
                assert(model:run({ x = x }).y == y and decoded:run({ x = x }).y == y)
                y:free()
                model:free()
            end))
            print(fork(function()
                model:free()
            end))
            os.remove(os.getenv("MODEL"))
            print(fork(function()
                model:run({ x = x })
            end))
            tn.configure({ threads = 1 })
            assert(model:run({ x = x }).y == y)]]
        child.shell(
            ("cp %s %s"):format(child.quote(path_of("square")), child.quote(path_of("copy")))
        )
        local environment = { MOONTENSOR_THREADS = "3", MODEL = path_of("copy") }
        local output =
            child.output("io.stdout:setvbuf('no') " .. with_model("copy", source), environment)
        assert.matches(
            "^returned\nreturned\n[^\n]*has changed; load the model with[^\n]*\nraised\n$",
            output
        )
    end)

    it("runs in several states at once", function()
        local source = "for k = 1, 200 do assert(model:run({ x = { k } }).y[1] == -k) end"
        assert.same({ "", "", "" }, { processes.in_states(with_model("negate", source), 3) })
    end)

    it("stops for a host's interrupt, and can run again", function()
        local source = [[
            host.interrupt_after(3)
            expect.raises(function()
                model:run({ count = 2 ^ 50, x = { 1 } })
            end, "run: interrupted")
            host.interrupt_after(nil)
            assert(model:run({ count = 3, x = { 1 } }).y[1] == -1)]]
        hosted({ threads = 1 }, with_model("repeat", source))
    end)

    it("stops for Ctrl-C at the prompt", function()
        local lines = with_model(
            "repeat",
            [[local pid = io.open("/proc/self/stat"):read("*n") ]]
                .. [[os.execute(("(sleep 0.3; kill -INT %d) &"):format(pid)) ]]
                .. 'model:run({ count = 2 ^ 50, x = { 1 } })\nprint("alive")\n'
        )
        local command = "printf %%s %s | timeout 60 %s bin/moontensor -i"
        local output =
            child.shell(command:format(child.quote(lines), os.getenv("MOONTENSOR_TEST_LUA")))
        assert.matches("interrupted\n.*alive", output)
    end)

    it("is absent from a sandbox", function()
        local source = 'return select(2, pcall(require, "moontensor.onnx"))'
        assert.matches("not available in a sandbox", hosted({ sandboxed = true }, source))
    end)
end)

describe("the manual", function()
    it("has examples that print what they show", function()
        local page = support.contents("docs/onnx.md"):gsub("<!%-%- run elsewhere.-%-%->\n", "")
        local examples, checkout = require("spec.explore.examples"), lfs.currentdir()
        lfs.chdir(folder)
        local problems, count = examples.check_page(page)
        lfs.chdir(checkout)
        assert.same({}, problems)
        assert.is_true(count > 0)
    end)

    it("has help for every function", function()
        local entries = require("moontensor.help.catalog").companion_entries
        for name, value in pairs(onnx) do
            assert.truthy(type(value) ~= "function" or entries["onnx." .. name], name)
        end
        local output =
            child.output(with_model("add", "tn.help(onnx) tn.help(onnx.load) tn.help('run')"))
        assert.matches("\n  Model:free .*\nonnx.load%(path: string.*\nModel:run%(", output)
    end)
end)
