-- Our process for one whole program: `luajit worker.lua BENCH_FOLDER`. measure.py describes the
-- requests.

package.path = arg[1] .. "/?.lua;" .. package.path

local serve = require "harness.serve"
local styles = require "harness.programs.styles"
local tn = require "moontensor"

local requests = {}
local state, step = {}, nil

---@param folder string
function requests.save(folder)
    for name, tensor in pairs(state) do
        tn.save(("%s/%s.npy"):format(folder, name), tensor)
    end
end

---@param program string
function requests.start(program)
    state = styles.start(program)
end

---@param program string
---@param style string
---@param megabytes string
---@param ... string paths
---@return number seconds
function requests.load(program, style, megabytes, ...)
    for _, path in ipairs({ ... }) do
        state[path:match("([%w_]+)%.npy$")] = tn.load(path)
    end
    local collection_seconds = styles.fill_heap(tonumber(megabytes))
    step = styles.step(program, style)
    return collection_seconds
end

---@param seconds string
---@return string
function requests.run(seconds)
    return table.concat(styles.run(step, state, tonumber(seconds)), "\t")
end

serve(requests)
