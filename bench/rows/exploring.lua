local rows = {}

local KINDS = { "line", "scatter", "histogram", "image" }

---The slower of drawing ten million points as text and as SVG, in seconds of CPU time.
function rows.plot(kind_number)
    local tn = require "moontensor"
    local kind, rng = KINDS[kind_number], tn.random.new(1)
    local x = rng:normal(kind == "image" and { 2500, 4000 } or { 1e7 })
    local y = kind == "scatter" and rng:normal(1e7) or nil
    local slowest = 0
    for _, format in ipairs({ "text", "svg" }) do
        local start = os.clock()
        local picture = y and tn.plot[kind](x, y, { format = format })
            or tn.plot[kind](x, { format = format })
        slowest = math.max(slowest, os.clock() - start)
        assert(#picture > 500)
    end
    return slowest
end

return rows
