-- Text that a script gives for a plot or a report, checked and made safe to show.
local check = require("moontensor.support.check")
local text = require("moontensor.repl.text")
local tn = require("moontensor.core").module

local LONGEST = 1000

local labels = {}

---@param value any
---@param name string
---@return string?
function labels.one(value, name)
    if type(value) ~= "nil" and type(value) ~= "string" then
        check.expected(value, name, "a string")
    end
    return value and text.clean(value:sub(1, LONGEST))
end

---@param value any a list of strings or numbers, or a tensor with one axis
---@param name string
---@param count integer of the things to name
---@param things string
---@return string[]
function labels.list(value, name, count, things)
    local is_vector = tn.is_tensor(value) and value.ndim == 1
    local list = is_vector and value or check.sequence(value, name)
    if #list ~= count then
        check.fail("%s must name each of the %d %s, got %.0f", name, count, things, #list)
    end
    local precision, cleaned = is_vector and value.dtype ~= "float64" and 6 or 14, {}
    for number = 1, count do
        local label = list[number]
        label = type(label) == "number" and text.number(label, precision) or label
        label = is_vector and type(label) == "boolean" and tostring(label) or label
        cleaned[number] = labels.one(label, name .. "[" .. number .. "]")
    end
    return cleaned
end

return labels
