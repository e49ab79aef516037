-- Coverage-guided fuzzing: mutates inputs, and keeps those that take a new path through the Lua
-- lines or the C branches of a parser. A target has:
--   name     for ONLY= and the counts
--   seeds    inputs to start from, as strings
--   words    pieces that mean something in an input
--   mend     (optional) repairs the lengths that a mutation has made false
--   try      given an input and `traced`, a pcall that guides us, gives whether the input was
--            accepted; it reports what is wrong with guest.found
local guest = require("spec.hunt.guest")
local mutate = require("spec.hunt.fuzz.mutate")
local runtime = require("spec.support.runtime")
local support = require("spec.files.support")
local tn = require("moontensor")

local fuzz = {}

-- Runs go by the square of the effort, to be few in the specs and many in a soak.
local FEWEST_RUNS, RUNS_PER_SQUARE = 100, 25

function fuzz.targets(settings)
    local targets = {}
    for _, family in ipairs({ "archives", "checkpoints", "text", "einsum", "dlpack", "media" }) do
        for _, target in ipairs(require("spec.hunt.fuzz." .. family)) do
            target.file = settings.corpus ~= "" and settings.corpus .. "/" .. target.name
            targets[#targets + 1] = target
        end
    end
    return targets
end

local ESCAPES = {}
for code = 0, 255 do
    ESCAPES[string.char(code)] = ("\\%03d"):format(code)
end
ESCAPES['"'], ESCAPES["\\"], ESCAPES["\n"] = '\\"', "\\\\", "\\n"

-- As a Lua string on one line, so that it can go straight into a spec.
local function quote(input)
    return '"' .. input:gsub("[^ !#-Z%[%]^-~]", ESCAPES) .. '"'
end

local function load_corpus(path)
    local inputs = {}
    local ok, text = pcall(support.read, path)
    for line in (ok and text or ""):gmatch("([^\n]+)\n") do
        inputs[#inputs + 1] = runtime.compile("return " .. line)()
    end
    return inputs
end

local function save_corpus(path, corpus)
    local lines = {}
    for index, input in ipairs(corpus) do
        lines[index] = quote(input) .. "\n"
    end
    support.write(path, table.concat(lines))
end

-- Gives a function that tries an input, and adds it to `corpus` if it is a seed or its path is new.
local function runner(target, corpus)
    local is_first, is_new = true, false
    local function note(news, ...)
        is_first, is_new = false, is_new or news > 0
        return ...
    end
    local function traced(...)
        return note(guest.tracing(is_first, ...))
    end
    return function(input, is_seed)
        is_new = is_seed
        guest.begin(target.name .. " " .. quote(input))
        local is_accepted = tn.scope(target.try, input, traced)
        guest.count("runs of " .. target.name)
        guest.count(is_accepted and "inputs accepted" or "inputs refused")
        if is_new then
            corpus[#corpus + 1] = input
            corpus.accepted[#corpus.accepted + 1] = is_accepted and input or nil
        end
    end
end

-- Mostly an input that was accepted, since it goes deepest, and the shorter of two, for speed.
local function choose(corpus, rng)
    local pool = rng:integer(1, 4) > 1 and #corpus.accepted > 0 and corpus.accepted or corpus
    local first, second = rng:choice(pool), rng:choice(pool)
    return #first <= #second and first or second
end

local function explore(target, rng, runs)
    local corpus = { accepted = {} }
    local run = runner(target, corpus)
    for _, inputs in ipairs({ target.seeds, target.file and load_corpus(target.file) or {} }) do
        for _, input in ipairs(inputs) do
            run(input, inputs == target.seeds)
        end
    end
    local inherited = #corpus
    for _ = 1, runs do
        local input = mutate(choose(corpus, rng), rng, target.words, corpus)
        run(target.mend and rng:integer(1, 4) > 1 and target.mend(input) or input)
    end
    guest.count("new paths", #corpus - inherited)
    if target.file then
        save_corpus(target.file, corpus)
    end
end

function fuzz.try(target, rng, effort)
    local before = guest.live_bytes()
    -- Compiled code would call no hook.
    guest.interpreting(explore, target, rng, FEWEST_RUNS + RUNS_PER_SQUARE * effort * effort)
    guest.begin(target.name .. ", in all its runs")
    guest.check_leak(before)
end

return fuzz
