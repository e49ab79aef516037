-- Usage: luajit summary.lua C.info LUA.info
-- Prints the three figures and their worst files from two lcov tracefiles, and fails below a goal.
local WORST_SHOWN = 8

local LINE, BRANCH = "^DA:(%d+),(%d+)", "^BRDA:(%d+,%d+,%d+),(.+)"
local MEASURES = {
    { name = "C lines", tracefile = arg[1], pattern = LINE, goal = 95 },
    { name = "C branches", tracefile = arg[1], pattern = BRANCH, goal = 85 },
    { name = "Lua lines", tracefile = arg[2], pattern = LINE, goal = 95 },
}

-- A place that is compiled many times counts once, and has run if any copy of it has.
local function read_places(measure)
    local by_path, places = {}, nil
    for record in io.lines(measure.tracefile) do
        local path = record:match("^SF:.*/(src/.*)") or record:match("^SF:(.*)")
        local place, times = record:match(measure.pattern)
        if path then
            places = by_path[path] or {}
            by_path[path] = places
        elseif place then
            places[place] = places[place] or (tonumber(times) or 0) > 0
        end
    end
    return by_path
end

local function tally(by_path)
    local files, whole = {}, { total = 0, missed = 0 }
    for path, places in pairs(by_path) do
        local file = { path = path, total = 0, missed = 0 }
        for _, has_run in pairs(places) do
            file.total, file.missed = file.total + 1, file.missed + (has_run and 0 or 1)
        end
        whole.total, whole.missed = whole.total + file.total, whole.missed + file.missed
        files[#files + 1] = file
    end
    table.sort(files, function(a, b)
        return a.missed > b.missed or a.missed == b.missed and a.path < b.path
    end)
    return whole, files
end

local function print_worst(name, files)
    print(name .. " missed most:")
    for rank = 1, math.min(WORST_SHOWN, #files) do
        local file = files[rank]
        print(("  %4d of %4d  %s"):format(file.missed, file.total, file.path))
    end
end

local verdicts, all_are_met = {}, true
for index, measure in ipairs(MEASURES) do
    local whole, files = tally(read_places(measure))
    print_worst(measure.name, files)
    local run = whole.total - whole.missed
    -- Rounded down, so that a figure never seems to reach a goal that it misses.
    local percent = math.floor(1000 * run / math.max(whole.total, 1)) / 10
    local is_met = percent >= measure.goal
    local verdict = (is_met and "meets" or "MISSES") .. (" the goal of %d%%"):format(measure.goal)
    verdicts[index] = ("%-10s %5.1f%%  %5d of %5d  %s"):format(
        measure.name,
        percent,
        run,
        whole.total,
        verdict
    )
    all_are_met = all_are_met and is_met
end
print("\n" .. table.concat(verdicts, "\n"))
os.exit(all_are_met and 0 or 1)
