local rows = {}

local KINDS = { "line", "scatter", "histogram", "image" }

---The slower of drawing ten million points as text and as SVG, in seconds of CPU time.
function rows.plot(kind_number, is_log)
    local tn = require "moontensor"
    local kind, rng = KINDS[kind_number], tn.random.new(1)
    local x = rng:normal(kind == "image" and { 2500, 4000 } or { 1e7 })
    local y = kind == "scatter" and rng:normal(1e7) or nil
    local options = is_log == 1 and { xscale = "log", yscale = "log", xlim = { 0.1, 5e6 } } or {}
    local slowest = 0
    for _, format in ipairs({ "text", "svg" }) do
        options.format = format
        local start = os.clock()
        local picture = y and tn.plot[kind](x, y, options) or tn.plot[kind](x, options)
        slowest = math.max(slowest, os.clock() - start)
        assert(#picture > 500)
    end
    return slowest
end

return rows
