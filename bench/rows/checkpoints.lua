local tn = require "moontensor"

local path = os.getenv("BENCH_FILE")

local function time_once(count, is_mapped)
    local start = os.clock()
    local state = tn.load(path, { mmap = is_mapped == 1 })
    local seconds = os.clock() - start
    for k = 1, count do
        assert(state["layers." .. k .. ".weight"]:get(-1) == k, "the values are not the peer's")
    end
    return seconds
end

return {
    load = function(rounds, count, is_mapped)
        local least = math.huge
        for _ = 1, rounds do
            least = math.min(least, tn.scope(time_once, count, is_mapped))
        end
        return least
    end,
}
