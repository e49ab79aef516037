-- Makes the collector run a whole cycle at every chance that it gets.
local runtime = require("spec.support.runtime")

local eager = {}

local function tune(pause, is_whole)
    if runtime.version >= 55 then
        collectgarbage("incremental")
        collectgarbage("param", "pause", pause)
        collectgarbage("param", "stepmul", is_whole and 0 or 200)
    elseif runtime.version == 54 then
        collectgarbage("incremental", pause, is_whole and 1000 or 100, is_whole and 30 or 13)
    else
        local endless = runtime.version == 51 and 0 or 10000000
        collectgarbage("setpause", pause)
        collectgarbage("setstepmul", is_whole and endless or 200)
    end
end

function eager.start()
    tune(4, true)
    collectgarbage() -- the pause applies from the end of a cycle
end

-- The collector waits as long as ever, but then runs a whole cycle.
function eager.finish_cycles()
    tune(200, true)
end

function eager.stop()
    debug.sethook()
    tune(200, false)
end

-- For a finaliser, where the collector's settings are out of reach.
function eager.stop_soon()
    debug.sethook(eager.stop, "", 1)
end

return eager
