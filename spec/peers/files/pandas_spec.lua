-- Each table that pandas writes loads right, or raises and advises an option that is true of it.
-- The exceptions have the bytes of a table with no header, or of a sheet with blank rows.
-- SEED=7 SCALE=10 draws other tables, ten times as many, and prints how they fared.
local tn = require("moontensor")
local support = require("spec.files.support")

local SEED = os.getenv("SEED") or "1"
local COUNT = 2000 * tonumber(os.getenv("SCALE") or "1")

local function is_among(tables, found, names)
    for _, wanted in ipairs(tables) do
        local is_same = #wanted.values == 0 and #found == 0
            or tn.array_equal(found, wanted.values, { equal_nan = true })
        if
            is_same
            and table.concat(names or {}, "\n") == table.concat(wanted.names or {}, "\n")
        then
            return true
        end
    end
    return false
end

-- Takes up the first option that the message spells out and that is true of the file.
local function follow(message, truth, options)
    for name, start in message:gmatch("([%l_]+) = ()") do
        local text = message:match('^"[^"]*"', start) or message:match("^%w+", start) or "{}"
        local value = assert((loadstring or load)("return " .. text))()
        if truth[name] == value and options[name] == nil then
            options[name] = value
            return message:find("line %d") ~= nil
        end
    end
    return false
end

-- Gives nothing but what went wrong, if the table was misread or the error was no help.
local function outcome(case)
    local options, verdict = { columns = case.columns }, "at once"
    while true do
        local ok, found, names = pcall(tn.decode, case.text, "csv", options)
        if not ok then
            if case.is_plain or not follow(found, case.truth, options) then
                return nil, found
            end
            verdict = "after advice"
        elseif is_among(case.right, found, names) then
            return verdict
        elseif is_among(case.headerless, found, names) then
            return "headerless"
        else
            return is_among(case.sheet, found, names) and "sheet" or nil, tostring(found)
        end
    end
end

describe("beside pandas", function()
    it("we read each table right, or say which option does", function()
        local python = assert(os.getenv("MOONTENSOR_PYTHON"), "run this with `make test-peers`")
        local script = "spec/peers/files/tables.py"
        local lines = support.shell("env PYTHONUTF8=1", python, script, SEED, ("%d"):format(COUNT))
        local counts = { ["at once"] = 0, ["after advice"] = 0, headerless = 0, sheet = 0 }
        local faults, total = {}, 0
        for line in lines:gmatch("[^\n]+") do
            local case = assert((loadstring or load)(line))()
            local verdict, detail = outcome(case)
            if verdict then
                counts[verdict], total = counts[verdict] + 1, total + 1
            else
                faults[#faults + 1] = ("%q gives %s"):format(case.text, detail):gsub("\n", "n")
            end
        end
        local summary = ("%d at once, %d after advice, %d as headerless, %d as a sheet"):format(
            counts["at once"],
            counts["after advice"],
            counts.headerless,
            counts.sheet
        )
        if os.getenv("SEED") then
            print(summary)
        end
        assert(
            #faults == 0,
            #faults .. " are misread:\n" .. table.concat(faults, "\n", 1, math.min(#faults, 60))
        )
        assert.equal(COUNT, total)
    end)
end)

-- Puts back an option that was left out, if the message spells it out. Else it is as `follow`.
local function restore(message, case, options)
    for name, advice in pairs(case.advice) do
        if options[name] == nil and message:find(advice, 1, true) then
            options[name] = case.options[name]
            return true
        end
    end
    return follow(message, case.truth, options)
end

local function check_records(case, options)
    local ok, found, names, labels = pcall(tn.decode, case.text, "csv", options)
    if not ok then
        assert(restore(found, case, options), found)
        return check_records(case, options)
    end
    assert(tn.array_equal(found, case.values, { equal_nan = true }), tostring(found))
    assert.same(case.names, names)
    for column, name in ipairs(names) do
        assert.same(case.labels[column] or nil, labels and labels[name])
    end
end

describe("beside pandas.read_csv", function()
    local function each_case(action)
        local python = assert(os.getenv("MOONTENSOR_PYTHON"), "run this with `make test-peers`")
        local script, count = "spec/peers/files/records.py", ("%d"):format(COUNT / 10)
        local faults, total = {}, 0
        local lines = support.shell("env PYTHONUTF8=1", python, script, SEED, count)
        for line in lines:gmatch("[^\n]+") do
            local case = assert((loadstring or load)(line))()
            local ok, fault = pcall(action, case)
            total = total + 1
            if not ok then
                faults[#faults + 1] = ("%q gives %s")
                    :format(case.text, tostring(fault))
                    :gsub("\n", "n")
            end
        end
        local shown = table.concat(faults, "\n", 1, math.min(#faults, 20))
        assert(#faults == 0, #faults .. " are misread:\n" .. shown)
        assert.equal(COUNT / 10, total)
    end

    it("we read dates, labels, units and marks alike, or name the options that do", function()
        each_case(function(case)
            if #case.names > 1 then -- else nothing shows the delimiter, and a label may hold one
                tn.decode(case.text, "csv", case.options)
                check_records(case, {})
            end
            check_records(case, case.options)
        end)
    end)
end)
