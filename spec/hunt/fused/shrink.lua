-- Cuts a failing program down. `fault_of(lines)` describes its fault, or gives nil.
local shrink = {}

local MOST_TRIALS = 600

local function without(lines, first, last, kept_first, kept_last)
    local rest = {}
    for index, line in ipairs(lines) do
        if index < first or index > last then
            rest[#rest + 1] = line
        elseif kept_first and index >= kept_first and index <= kept_last then
            rest[#rest + 1] = line:sub(5)
        end
    end
    return rest
end

local function with(lines, index, line)
    local changed = without(lines, 0, 0)
    changed[index] = line
    return changed
end

-- The last line of the block that opens at `first`, or `first` itself.
local function block_end(lines, first)
    local last = first
    while lines[last + 1] and #lines[last + 1]:match("^ *") > #lines[first]:match("^ *") do
        last = last + 1
    end
    return last > first and last + 1 or first
end

local SIMPLER = {
    { "%[%b{}%]", "" },
    { ":[%w_]+%b()", "" },
    { ", %b{}%)", ")" },
    { "%(([%w_]+) [-+*/%%] [^()]*%)", "%1" },
    { "%([^()]* [-+*/%%] ([%w_]+)%)", "%1" },
    { "tn%.[%w_.]+%(([%w_]+)[^()]*%)", "%1" },
    { "= .-%f[%w]([abcfgpq])%f[%W].*", "= %1" },
    { "= .-%f[%w](t%d+)%f[%W].*", "= %1" },
    { "return [%w_]+,? ?", "return " },
    { ", [%w_]+$", "" },
    { "1, %d%d+ do", "1, 2 do" },
}

-- Offers programs that are simpler at one line, until `accepts` takes one.
local function simplify(lines, index, accepts)
    local line, last = lines[index], block_end(lines, index)
    if accepts(without(lines, index, last)) then
        return true
    elseif last > index and accepts(without(lines, index, last, index + 1, last - 1)) then
        return true
    end
    for _, rule in ipairs(line:find("data%(") and {} or SIMPLER) do
        local at = line:find(rule[1])
        while at do
            local simpler = line:sub(1, at - 1) .. line:sub(at):gsub(rule[1], rule[2], 1)
            if simpler ~= line and accepts(with(lines, index, simpler)) then
                return true
            end
            at = line:find(rule[1], at + 1)
        end
    end
end

-- Gives the shortest program found and its fault, or nil if this one has none.
function shrink.program(lines, fault_of)
    local fault, trials, has_shrunk = fault_of(lines), 0, true
    local function accepts(candidate)
        local compiles = (loadstring or load)(table.concat(candidate, "\n"))
        trials = trials + (compiles and 1 or 0)
        local found = compiles and trials < MOST_TRIALS and fault_of(candidate)
        if found then
            lines, fault, has_shrunk = candidate, found, true
        end
        return found
    end
    for index = fault and #lines or 0, 1, -1 do -- whole lines first, as that gains most
        accepts(without(lines, index, lines[index] and block_end(lines, index) or index))
    end
    while fault and has_shrunk do
        has_shrunk = false
        for index = #lines, 1, -1 do
            repeat
            until not (lines[index] and simplify(lines, index, accepts))
        end
    end
    return fault and lines, fault
end

local SCRIPT = 'local fault = require("spec.hunt.%s.compare")([==[\n%s\n]==])\n'

-- Turns a finding of a hunt into a script that shows it. `run(source)` runs in a new process,
-- and gives what harsh_host's `run` does, so that a crash shrinks as a wrong result does.
function shrink.finding(hunt, finding, run)
    local heading, program, problem = finding:match("^(.-) @ (.*) @(.-)$")
    local lines = {}
    for line in (program and program .. " @ " or ""):gmatch("(.-) @ ") do
        lines[#lines + 1] = line
    end
    local function fault_of(candidate)
        local script = SCRIPT:format(hunt, table.concat(candidate, "\n"))
        local text, signal = run(
            [[local harsh = require("harsh_guest") harsh.begin("") ]]
                .. script
                .. "if fault then harsh.report(fault) end"
        )
        return signal and "a crash or a hang (signal " .. signal .. ")" or text:match("[^\n]+")
    end
    if not program then
        return finding
    end
    local shrunk, fault = shrink.program(lines, fault_of)
    fault = fault or "only after the programs before it" .. problem
    local script = SCRIPT:format(hunt, table.concat(shrunk or lines, "\n"))
    return ("-- %s: %s\n%sassert(not fault, fault)\n"):format(heading, fault, script)
end

return shrink
