-- A round of Lloyd's k-means: assign each point to its nearest centre, then move the centres.

local tn = require "moontensor"

local function moved(points, centres)
    local offset = points:expand_dims(2) - centres
    local nearest = (offset * offset):sum(3):argmin(2)
    local clusters = tn.range(1, centres:len(1), "int64"):expand_dims(2)
    local member = nearest:eq(clusters):astype("float32")
    return member:matmul(points) / member:sum(2, { keepdims = true }):maximum(1)
end

return {
    start = function(random)
        local points = random:normal({ 5000, 8 }, "float32")
        return { points = points, centres = points[{ { 1, 16 } }]:copy() }
    end,
    step = function(s)
        s.centres = moved(s.points, s.centres)
    end,
    in_place = function(s)
        s.centres:copy_(moved(s.points, s.centres))
    end,
}
