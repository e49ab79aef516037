-- Runs the examples of the help and of Markdown pages, and compares what they print with what they
-- show. Blanks at the ends of lines do not count, and a tab or several blanks within one are alike.
--
-- The `lua` blocks of a page share their variables, begin with `tn`, and show what they print after
-- "-->". A block of any language that begins with "$ moontensor" is a transcript of the prompt.
-- A comment on the line before a block can excuse it:
--     <!-- needs LuaJIT -->             other Luas pass over it
--     <!-- run elsewhere: REASON -->    it only has to compile
local Session = require("moontensor.repl.session")
local runtime = require("spec.support.runtime")
local show = require("moontensor.repl.show")
local tn = require("moontensor")

local examples = {}

local function normal(text)
    return (text:gsub("[ \t]+", " "):gsub(" ?\n ?", "\n"):gsub("^%s+", ""):gsub("%s+$", ""))
end

-- Calls `action` with a `print` that records, and returns what is wrong, if anything.
local function compare(action, expected)
    local printed, real_print, options = {}, print, tn.print_options()
    local function record(...)
        printed[#printed + 1] = show.values(...)
    end
    -- Plots then have no colour and their usual width, whatever the specs run in.
    local internal = require("moontensor.core").internal
    local real_terminal = internal.terminal
    rawset(_G, "print", record)
    internal.terminal = function()
        return false, false, 0
    end
    local ok, message = pcall(action, record)
    rawset(_G, "print", real_print)
    internal.terminal = real_terminal
    tn.print_options(options)
    local got = table.concat(printed, "\n")
    if not ok then
        return tostring(message)
    elseif normal(got) ~= normal(expected) then
        return ("printed\n%s\nbut shows\n%s"):format(got, expected)
    end
end

local function new_session()
    local session = Session.new()
    session.locals.tn = tn
    return session
end

local function type_lines(lines, record)
    local session, source = new_session(), nil
    for _, line in ipairs(lines) do
        source = source and source .. "\n" .. line or line
        local chunk, message = session:compile(source)
        assert(not message, message)
        if chunk then
            -- An error is part of a transcript, as a result is.
            local _, text = pcall(function()
                return session:accept(chunk())
            end)
            if text then
                record(text)
            end
            source = nil
        end
    end
    assert(not source, "the transcript is unfinished")
end

local function lines_of(text)
    local lines = {}
    for line in (text .. "\n"):gmatch("(.-)\n") do
        lines[#lines + 1] = line
    end
    return lines
end

function examples.check_entry(entry)
    return compare(function(record)
        local session = new_session()
        local statements, last_line = entry.example:match("^(.-)([^\n]*)$")
        local source = statements .. "return " .. last_line
        local is_last_line_whole = pcall(runtime.compile, source)
        record(assert(session:compile(is_last_line_whole and source or entry.example))())
    end, entry.shows)
end

local function check_transcript(lines)
    local typed, shown = {}, {}
    for number = 2, #lines do
        local input = lines[number]:match("^>>? (.*)$")
        table.insert(input and typed or shown, input or lines[number])
    end
    return compare(function(record)
        type_lines(typed, record)
    end, table.concat(shown, "\n"))
end

local function check_lua(session, lines, mark)
    local source, shown = table.concat(lines, "\n"), {}
    local needs_luajit = mark:find("^<!%-%- needs LuaJIT")
    if needs_luajit and not runtime.is_luajit then
        return nil
    end
    local compiles, message = pcall(runtime.compile, source)
    if not compiles or mark:find("^<!%-%- runs? elsewhere: %S") then
        return not compiles and message or nil
    end
    for text in source:gmatch("%-%->([^\n]*)") do
        shown[#shown + 1] = text
    end
    return compare(function()
        assert(session:bind(source))()
    end, table.concat(shown, "\n"))
end

-- Returns what is wrong with a page's examples, as a list, and how many there are.
function examples.check_page(markdown)
    local lines, session, problems, count, opening = lines_of(markdown), new_session(), {}, 0, nil
    for number, line in ipairs(lines) do
        if line:find("^%s*```") and opening then
            local block, problem = { runtime.unpack(lines, opening + 1, number - 1) }, nil
            if block[1] == "$ moontensor" then
                problem, count = check_transcript(block), count + 1
            elseif lines[opening]:find("^%s*```lua") then
                problem, count = check_lua(session, block, lines[opening - 1] or ""), count + 1
            end
            problems[#problems + 1] = problem and ("line %d: %s"):format(opening, problem)
            opening = nil
        elseif line:find("^%s*```") then
            opening = number
        end
    end
    return problems, count
end

-- For a process of its own, in an empty folder, since examples write files and set globals.
function examples.report_page(path)
    local problems = examples.check_page(assert(io.open(path)):read("*a"))
    io.write(table.concat(problems, "\n"))
end

-- Runs the last cell of each row before the recipes, and prints how many there were.
function examples.run_last_column(path)
    local count = 0
    local page = assert(io.open(path)):read("*a"):match("^.-## Recipes")
    for source in page:gmatch("| `([^`]*)` |\n") do
        local session = new_session()
        session.locals.a, session.locals.b = tn.tensor({ { 1, 2 }, { 3, 4 } }), tn.eye(2)
        assert(session:compile(source))()
        count = count + 1
    end
    io.write(count)
end

function examples.report_help()
    for _, topic in ipairs(require("moontensor.help.catalog").topics) do
        for _, entry in ipairs(topic.entries) do
            local problem = entry.example and examples.check_entry(entry)
            io.write(problem and entry.name .. ": " .. problem .. "\n" or "")
        end
    end
end

return examples
