-- k-means: finds the centres of three clouds of points.
local tn = require("moontensor")

local truth = tn.tensor({ { 0, 0 }, { 6, 1 }, { 2, 7 } })
local noise = tn.random.new(1):normal({ 500, 3, 2 })
local points = (truth + noise):reshape(-1, 2)

-- The squared distance from each point to each centre.
local function distances(centres)
    return ((points:expand_dims(2) - centres) ^ 2):sum(3)
end

-- Start from one point, then add whichever is farthest from those chosen.
local centres = points[{ { 1, 1 } }]
while #centres < #truth do
    local farthest = distances(centres):min(2):argmax()
    centres = tn.concat({ centres, points[{ { farthest, farthest } }] })
end

-- Give each point to its nearest centre and move each centre to its points' mean, until none moves.
local labels, previous
repeat
    previous, labels = labels, distances(centres):argmin(2)
    for k = 1, #centres do
        centres[k] = points[labels:eq(k)]:mean(1)
    end
until labels == previous

local sizes = labels:bincount()
for k, centre in centres:rows() do
    print(("%d points around (%.2f, %.2f)"):format(sizes[k], centre[1], centre[2]))
end

local misses = ((truth:expand_dims(2) - centres) ^ 2):sum(3):min(2):sqrt()
assert(misses:max() < 0.2, "a cloud's centre was not found")
