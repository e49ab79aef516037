-- The examples in examples/models, against timm and transformers.
local tn = require("moontensor")
local child = require("spec.support.child")
local expect = require("spec.support.expect")
local runtime = require("spec.support.runtime")
local scratch = require("spec.support.scratch")

package.path = "examples/models/?.lua;" .. package.path
local mel = require("mel")
local minilm = require("minilm")
local resnet = require("resnet")
local wordpiece = require("wordpiece")

local WEIGHTS = assert(os.getenv("MOONTENSOR_WEIGHTS"), "run this with `make test-models`")
local SPEECH = os.getenv("MOONTENSOR_SPEECH")
local RESNET = WEIGHTS .. "/timm/resnet18.a1_in1k"
local MINILM = {
    nn = WEIGHTS .. "/sentence-transformers/all-MiniLM-L6-v2",
    onnx = WEIGHTS .. "/Xenova/all-MiniLM-L6-v2",
}
local SENTENCES = "examples/models/sentences.txt"

local function run(program, ...)
    local words = { program }
    for i, word in ipairs({ ... }) do
        words[i + 1] = child.quote(word)
    end
    return child.shell(table.concat(words, " "))
end

local function example(name, ...)
    return run(os.getenv("MOONTENSOR_TEST_LUA"), "examples/models/" .. name .. ".lua", ...)
end

local function succeeded(output, status)
    assert(status == 0, output)
    return output
end

local function expect_failure(fragment, output, status)
    assert(status ~= 0 and output:find(fragment, 1, true), output)
end

local function expect_near(actual, wanted, tolerance)
    expect.values(actual.shape, wanted.shape)
    local worst = (actual - wanted):abs():max()
    assert(worst <= tolerance, "they differ by " .. worst)
end

describe("the example", function()
    local folder, answers, texts

    setup(function()
        folder, texts = scratch.make(), {}
        local python = child.quote(os.getenv("MOONTENSOR_PYTHON"))
        succeeded(run(python, "spec/models/published.py", WEIGHTS, SPEECH, folder))
        answers = tn.load(folder .. "/answers.safetensors")
        while answers["text." .. #texts + 1] do
            texts[#texts + 1] = answers["text." .. #texts + 1]:tobytes()
        end
        assert(#texts > 32)
    end)

    teardown(function()
        scratch.remove(folder)
    end)

    describe("of WordPiece", function()
        local vocabulary = MINILM.nn .. "/vocab.txt"

        it("gives transformers' ids for sentences", function()
            local tokenize = wordpiece.load(vocabulary, 256)
            for i, text in ipairs(texts) do
                assert.same(answers["ids." .. i]:totable(), tokenize(text), text)
            end
        end)

        it("gives transformers' ids for each character, alone and within a word", function()
            local tokenize = wordpiece.load(vocabulary, math.huge)
            expect.values(tokenize(answers["characters.text"]:tobytes()), answers["characters.ids"])
        end)

        it("leaves out bytes that are not UTF-8", function()
            local tokenize = wordpiece.load(vocabulary, 256)
            assert.same(tokenize("heron fish"), tokenize("\255her\237\160\128on fi\195sh\226\130"))
        end)
    end)

    for _, engine in ipairs({ "nn", "onnx" }) do
        describe("of MiniLM on " .. engine, function()
            it("gives transformers' vector for each token", function()
                local encode = require("minilm_" .. engine)(MINILM[engine])
                for i = 1, #texts do
                    local ids = answers["ids." .. i]:expand_dims(1)
                    local states = encode(ids, tn.ones(ids.shape, "bool"))
                    expect_near(states[1], answers["states." .. i], 1e-4)
                end
            end)

            it("gives transformers' vector for each sentence, in padded batches", function()
                local embed = minilm.load(MINILM[engine], engine)
                local vectors = embed(texts)
                for i = 1, #texts do
                    expect_near(vectors[i], answers["vector." .. i], 1e-5)
                end
                expect.tensor(embed({}), "float32", { 0, 384 })
            end)

            it("ranks a file's lines by their meaning", function()
                local script = os.getenv("MOONTENSOR_TEST_LUA") .. " examples/models/rank.lua"
                script = script .. (engine == "onnx" and " --onnx" or "")
                local output = succeeded(run(script, MINILM[engine], SENTENCES, "baking bread"))
                assert.matches("^ 0%.%d+  Knead the dough", output)
                expect_failure("`make weights`", run(script, folder, SENTENCES, "bread"))
                expect_failure("no.txt", run(script, MINILM[engine], "no.txt", "bread"))
                expect_failure("Usage", run(script))
            end)
        end)
    end

    -- Neovim can load only a module that was built for LuaJIT.
    if runtime.is_luajit then
        it("in Neovim searches by a typed query, also after an edit", function()
            local show = "lua io.write(vim.fn.getqflist()[1].lnum, ' ')"
            local words =
                { "MINILM=" .. MINILM.nn, "timeout", "60", "nvim", "--headless", "--clean" }
            for _, command in ipairs({
                "source examples/embed/neovim/by_meaning.lua",
                "read " .. SENTENCES .. " | 1delete",
                "Similar a French dessert",
                show,
                "1,6delete",
                "Similar a French dessert",
                show,
                "quitall!",
            }) do
                words[#words + 1] = "+silent " .. command
            end
            assert.equal("8 2 ", succeeded(run("env", runtime.unpack(words))))
        end)
    end

    describe("of ResNet-18", function()
        local ONE_LEVEL = 1 / 255 / 0.224 -- of a byte, once normalised; Pillow rounds otherwise

        for _, name in ipairs({ "china", "flower", "upright", "small" }) do
            it("gives timm's logits from timm's input: " .. name, function()
                local logits = resnet.load(RESNET)(answers["image." .. name]:expand_dims(1))
                expect_near(logits[1], answers["logits." .. name], 1e-4)
            end)

            it("gives timm's input and classes from the JPEG: " .. name, function()
                local picture = tn.load(folder .. "/" .. name .. ".jpg", { channels = 3 })
                local image = resnet.prepare(picture)
                expect_near(image, answers["image." .. name], 2 * ONE_LEVEL)
                local logits = resnet.load(RESNET)(image:expand_dims(1))[1]
                expect_near(logits, answers["logits." .. name], 0.02)
                local _, classes = logits:topk(5)
                expect.same(classes, select(2, answers["logits." .. name]:topk(5)))
                assert.equal(image, resnet.prepare(picture:astype("uint16") * 257))
            end)
        end

        it("names what is in a photo", function()
            local photo = folder .. "/flower.jpg"
            local output = succeeded(example("classify", RESNET, photo))
            assert.equal(answers["name.flower"]:tobytes(), output:match("%%  ([^\n]*)"))
            expect_failure("`make weights`", example("classify", folder, photo))
            expect_failure("does not hold ResNet-18", example("classify", MINILM.nn, photo))
            expect_failure("no.jpg", example("classify", RESNET, "no.jpg"))
        end)
    end)

    describe("of a spectrogram", function()
        for _, name in ipairs({ "speech", "8000", "16000" }) do
            it("gives transformers' decibels: " .. name, function()
                local path = name == "speech" and SPEECH or folder .. "/" .. name .. ".wav"
                local samples, rate = tn.load(path)
                local decibels = mel.spectrogram(samples:mean(2), rate)
                expect_near(decibels, answers["decibels." .. name], 1e-4)
            end)
        end

        it("draws silence black", function()
            tn.save(folder .. "/silence.wav", tn.zeros({ 800, 2 }), { rate = 8000 })
            succeeded(example("spectrogram", folder .. "/silence.wav", folder .. "/silence.png"))
            assert.equal(0, tn.load(folder .. "/silence.png"):max())
        end)

        it("draws the loudest band and frame brightest, with pitch upwards", function()
            local path, decibels = folder .. "/speech.png", answers["decibels.speech"]
            succeeded(example("spectrogram", SPEECH, path))
            local cells = tn.load(path)[{ { step = -3 }, { step = 3 } }]:sum(3)
            expect.values(cells.shape, decibels.shape)
            assert.equal(cells:max(), cells:take(decibels:argmax()))
            assert.equal(0, cells:take(decibels:argmin()))
            expect_failure("no.wav", example("spectrogram", "no.wav", path))
            expect_failure("not a recording", example("spectrogram", path, path))
        end)
    end)
end)
