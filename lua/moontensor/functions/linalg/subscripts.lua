-- Reads einsum's subscripts. A label is a letter, or for an axis under "..." a number that counts
-- back from the last of them, so that they line up as broadcasting does.
local check = require("moontensor.support.check")
local next_pair = require("moontensor.core").internal.next_pair

local ipairs, max, sort = ipairs, math.max, table.sort

---@alias moontensor.Label string|integer

---@param term string
---@param hidden integer how many axes "..." stands for
---@return moontensor.Label[]
local function labels_of(term, hidden)
    local labels = {}
    for character in term:gsub("%.%.%.", "."):gmatch(".") do
        if character ~= "." then
            labels[#labels + 1] = character
        else
            for number = hidden, 1, -1 do
                labels[#labels + 1] = number
            end
        end
    end
    return labels
end

---@param term string
---@return integer letters
---@return boolean has_ellipsis
local function examine(term)
    local letters, ellipses = term:gsub("%.%.%.", "", 1)
    if letters:find("[^A-Za-z]") then
        check.fail('a term may hold only letters and one "...", got %s', check.describe(term))
    end
    return #letters, ellipses > 0
end

---@param term string
---@param ndim integer
---@param position integer
---@return integer hidden
local function hidden_axes(term, ndim, position)
    local letters, has_ellipsis = examine(term)
    if letters > ndim or (letters < ndim and not has_ellipsis) then
        local message = "operand %d has %d axes, but its term, %s, names %d"
        check.fail(message, position, ndim, check.describe(term), letters)
    end
    return ndim - letters
end

---The letters that appear once, in order of their codes, which no locale changes.
---@param counts table<string, integer>
---@return string
local function implied_output(counts)
    local codes, term = {}, "..."
    for letter, count in next_pair, counts do
        codes[#codes + 1] = count == 1 and letter:byte() or nil
    end
    sort(codes)
    for _, code in ipairs(codes) do
        term = term .. term.char(code)
    end
    return term
end

---@param term string
---@param counts table<string, integer>
local function check_output(term, counts)
    examine(term)
    for position, letter in term:gmatch("()([A-Za-z])") do
        if not counts[letter] then
            check.fail("the output's label %s is on no operand", letter)
        elseif term:find(letter, position + 1, true) then
            check.fail("the output repeats the label %s", letter)
        end
    end
end

---@param text string
---@param ndims integer[] of the operands
---@return moontensor.Label[][] inputs
---@return moontensor.Label[] output
return function(text, ndims)
    text = text:gsub(" ", "")
    local arrow = text:find("->", 1, true)
    local left = arrow and text:sub(1, arrow - 1) or text
    local _, commas = left:gsub(",", ",")
    if commas + 1 ~= #ndims then
        check.fail("the subscripts have %d terms, but there are %d operands", commas + 1, #ndims)
    end
    local inputs, counts, most_hidden = {}, {}, 0
    for term in (left .. ","):gmatch("([^,]*),") do
        local hidden = hidden_axes(term, ndims[#inputs + 1], #inputs + 1)
        inputs[#inputs + 1], most_hidden = labels_of(term, hidden), max(most_hidden, hidden)
        for letter in term:gmatch("[A-Za-z]") do
            counts[letter] = (counts[letter] or 0) + 1
        end
    end
    local output = arrow and text:sub(arrow + 2) or implied_output(counts)
    check_output(output, counts)
    return inputs, labels_of(output, most_hidden)
end
