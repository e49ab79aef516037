-- Conway's Game of Life on bytes, by `pad`.

local tn = require "moontensor"

local function generation(cells)
    local rows, columns = cells:len(1), cells:len(2)
    local padded = tn.pad(cells, 1)
    local block = tn.zeros_like(cells)
    for i = 0, 2 do
        for j = 0, 2 do
            block = block + padded[{ { 1 + i, rows + i }, { 1 + j, columns + j } }]
        end
    end
    return block:eq(3):logical_or(block:eq(4):logical_and(cells:eq(1))):astype("uint8")
end

return {
    start = function(random)
        return { cells = random:uniform({ 512, 512 }):lt(0.3):astype("uint8") }
    end,
    step = function(s)
        s.cells = generation(s.cells)
    end,
    in_place = function(s)
        s.cells:copy_(generation(s.cells))
    end,
}
