local guest = require "spec.hunt.guest"
local m = require "spec.hunt.manners"
return {
    targets = require "spec.hunt.surface",
    try = function(t)
        local ok
        for _, c in ipairs(t.calls) do
            guest.count("calls")
            ok = ok or m.succeeds(t, c)
        end
        if not ok then
            io.stderr:write(t.name, " ")
        end
    end,
}
