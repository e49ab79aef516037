-- The shortest paths between all pairs of nodes, by Floyd and Warshall.

local tn = require "moontensor"

return {
    start = function(random)
        local lengths = (1 + 99 * random:uniform({ 160, 160 }, "float32"))
            * (1 - tn.eye(160, "float32"))
        return { lengths = lengths, shortest = tn.zeros_like(lengths) }
    end,
    step = function(s)
        local d = s.lengths
        for k = 1, d:len(1) do
            d = d:minimum(d[{ {}, { k, k } }] + d[k])
        end
        s.shortest = d
    end,
    in_place = function(s)
        local d = s.shortest:copy_(s.lengths)
        for k = 1, d:len(1) do
            d:minimum_(d[{ {}, { k, k } }] + d[k])
        end
    end,
}
