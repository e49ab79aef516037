-- The option `names`: which members of a file to load.
local check = require("moontensor.support.check")
local faults = require("moontensor.formats.faults")

local ipairs, type = ipairs, type

---Raises for a name that no member has.
---@generic T: { name: string }
---@param members T[]
---@param names any nil for all
---@return T[] members those that are named, in that order
return function(members, names)
    if type(names) == "nil" then
        return members
    end
    local named, chosen = {}, {}
    for _, member in ipairs(members) do
        named[member.name] = member
    end
    for k, name in ipairs(check.sequence(names, "names")) do
        if type(name) ~= "string" then
            check.expected(name, "each of names", "a string")
        end
        chosen[k] = named[name] or check.fail("it holds nothing named %s", faults.quote(name))
    end
    return chosen
end
