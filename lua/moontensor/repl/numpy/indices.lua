-- NumPy's indices and axes as ours. A negative one stays, so a number is moved only if its value is
-- known. Any other is left as it is, with a note.
local term = require("moontensor.repl.numpy.term")

---@class moontensor.Slice
---@field is_slice true
---@field start? moontensor.Term
---@field stop? moontensor.Term
---@field step? moontensor.Term

local indices = {}

---@param a moontensor.Term a known number
---@param amount integer
---@return moontensor.Term
local function moved(a, amount)
    if amount == 0 then
        return a
    elseif a.text:find("^%-?%d+$") then
        return term.known(("%.0f"):format(a.value + amount), a.value + amount, term.UNARY)
    end
    local head, sign, digits = term.at_level(a, term.SUM):match("^(.*) ([-+]) (%d+)$")
    local offset = amount + (head and tonumber(sign .. digits) or 0)
    local tail = offset == 0 and ""
        or (" %s %.0f"):format(offset > 0 and "+" or "-", math.abs(offset))
    return term.known((head or term.at_level(a, term.SUM)) .. tail, a.value + amount, term.SUM)
end

---An index or an axis, or a list of them.
---@param reading moontensor.Reading
---@param a moontensor.Term
---@return moontensor.Term
function indices.position(reading, a)
    if a.items then
        local items = {}
        for k, item in ipairs(a.items) do
            items[k] = indices.position(reading, item)
        end
        return term.list(items)
    elseif type(a.value) == "number" then
        reading.is_from_zero = reading.is_from_zero or a.value == 0
        return moved(a, a.value >= 0 and 1 - reading.base or 0)
    elseif
        not (a.is_mask or a.value ~= nil and a.kind == "plain" or a.text:find("^{"))
        and a.text ~= "nil"
    then
        term.note(reading, a.text .. " must count from 1")
    end
    return a
end

---@param bound? moontensor.Term
---@return number?
local function value_of(bound)
    if bound and type(bound.value) ~= "number" then
        term.give_up()
    end
    return bound and bound.value
end

---@param reading moontensor.Reading
---@param slice moontensor.Slice
---@return moontensor.Term
local function range(reading, slice)
    local start, stop, step = value_of(slice.start), value_of(slice.stop), value_of(slice.step) or 1
    local parts = { start and moved(slice.start, start >= 0 and 1 or 0) }
    if step < 0 and stop == -1 then
        term.give_up()
    elseif stop then
        parts[1] = parts[1] or term.known(step < 0 and "-1" or "1")
        parts[2] = moved(slice.stop, (stop >= 0 and 1 or 0) + (step < 0 and 1 or -1))
    end
    parts[#parts + 1] = slice.step and term.known("step = " .. slice.step.text)
    if start or stop then
        reading.is_from_zero = true
        term.note(reading, "counting starts at 1, and a range includes its end")
    end
    return term.list(parts)
end

---@param reading moontensor.Reading
---@param entry moontensor.Term|moontensor.Slice
---@return moontensor.Term
local function entry_term(reading, entry)
    if entry.is_slice then
        return range(reading, entry)
    elseif entry.text == "nil" or entry.text == "tn.newaxis" then
        return term.known("tn.newaxis")
    elseif entry.text == "..." or entry.text == "tn.ellipsis" then
        return term.known("tn.ellipsis")
    end
    return term.as_tensor(indices.position(reading, entry))
end

---@param reading moontensor.Reading
---@param owner moontensor.Term
---@param entries (moontensor.Term|moontensor.Slice)[]
---@return moontensor.Term
function indices.subscript(reading, owner, entries)
    local parts, keeps_axis, has_range = {}, false, false
    for k, entry in ipairs(entries) do
        parts[k] = entry_term(reading, entry)
        has_range = has_range or entry.is_slice or parts[k].text:find("^tn%.%l+is$") ~= nil
        keeps_axis = keeps_axis or has_range or parts[k].kind == "tensor"
        local counts_from_one = term.is_array(owner) or owner.text:find("%.shape$")
        reading.is_foreign = reading.is_foreign
            or counts_from_one and (entry.items or entry.value == 0)
    end
    local is_table, tensor_text = has_range or #parts > 1, owner.text:match("^(.*)%.shape$")
    if is_table and owner.kind == "plain" then
        term.give_up(
            "only a tensor takes ranges or several indices, and " .. owner.text .. " is none"
        )
    elseif tensor_text and not is_table and (tonumber(parts[1].value) or 1) < 0 then
        return {
            text = tensor_text .. ":len(" .. parts[1].text .. ")",
            level = term.PREFIX,
            kind = "plain",
        }
    end
    local index = is_table and term.list(parts) or parts[1]
    local result = term.known(term.at_level(owner, term.PREFIX) .. "[" .. index.text .. "]")
    if type(owner.value) == "table" then
        return term.known(
            result.text,
            index.value ~= nil and rawget(owner.value, index.value) or nil
        )
    end
    result.kind = keeps_axis and "tensor" or term.is_array(owner) and "array" or nil
    result.is_mask = owner.is_mask
    return result
end

return indices
