-- Runs one whole program in one style with no peers, for a profiler:
--     alone.lua PROGRAM [STYLE=fused] [MEGABYTES=0] [SECONDS=2]

package.path = (arg[0]:match("^(.*)/") or ".") .. "/?.lua;" .. package.path

local styles = require "harness.programs.styles"
local tn = require "moontensor"

local program = arg[1] or error("usage: alone.lua PROGRAM [STYLE] [MEGABYTES] [SECONDS]", 0)
local style, megabytes, seconds = arg[2] or "fused", tonumber(arg[3] or 0), tonumber(arg[4] or 2)

tn.configure { threads = 1 }
local state = styles.start(program)
styles.fill_heap(megabytes)
local step = styles.step(program, style)
step(state)
local times = tn.tensor(styles.run(step, state, seconds)) * 1e3
local summary = "%s, %s, %g MB: %d steps; mean %.3f ms, median %.3f ms, slowest %.3f ms"
print(
    summary:format(program, style, megabytes, times.size, times:mean(), times:median(), times:max())
)
