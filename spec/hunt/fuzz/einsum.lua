-- The fuzzing target for einsum. An input is the subscripts, and the operands are made to fit.
local oracles = require("spec.hunt.fuzz.oracles")
local runtime = require("spec.support.runtime")
local tn = require("moontensor")

local MOST_OPERANDS, MOST_ELEMENTS, MOST_MODELLED = 26, 2 ^ 12, 100

local einsum = {
    name = "einsum",
    seeds = {
        "ij,jk->ik",
        "ii",
        "...ij,...jk",
        "i,i,->",
        "bij, kb ,Ak->jA",
        "a...a->...",
        "zi,iz->i",
    },
    words = oracles.words("i~j~k~b~A~z~,~,ij~->~...~.~ ~-~>"),
}

function einsum.mend(input)
    return (input:gsub("[^%a,. >-]", ""))
end

-- "..." stands for one axis, which is labelled "*".
local function length_of(label)
    return label == "z" and 0 or label:byte() % 3 + 1
end

local function shape_of(term)
    local shape, size = {}, 1.0
    for label in term:gmatch(".") do
        shape[#shape + 1] = length_of(label)
        size = size * math.max(length_of(label), 1)
    end
    return shape, size
end

local function operand_for(term, position)
    local shape, size = shape_of(term)
    if #shape > 32 or size > MOST_ELEMENTS then
        return tn.ones({ 1 })
    end
    local numbers = (tn.arange(position, position + size) % 3 - 1):astype("int32")
    return term:find("z") and tn.zeros(shape, "int32") or numbers:reshape(shape)
end

-- The labels in order of their codes: all of them, and those that an implied output has.
local function labels_of(text)
    local all, implied = "", ""
    for code = ("*"):byte(), ("z"):byte() do
        local label = string.char(code)
        local count = label:find("[%a*]") and select(2, text:gsub("[" .. label .. "]", "")) or 0
        all = count > 0 and all .. label or all
        implied = (count == 1 or count > 1 and label == "*") and implied .. label or implied
    end
    return all, implied
end

local function indices(term, chosen)
    local list = {}
    for label in term:gmatch(".") do
        list[#list + 1] = chosen[label]
    end
    return list
end

-- The definition: a loop for each label, around a product of elements.
local function model(labels, terms, operands, output)
    local result, chosen = tn.zeros((shape_of(output)), "int32"), {}
    local function visit(depth)
        local label = labels:sub(depth, depth)
        for index = 1, label == "" and 0 or length_of(label) do
            chosen[label] = index
            visit(depth + 1)
        end
        if label == "" then
            local product, place = 1, indices(output, chosen)
            for k, term in ipairs(terms) do
                product = product * operands[k]:get(runtime.unpack(indices(term, chosen)))
            end
            place[#place + 1] = result:get(runtime.unpack(place)) + product
            result:set(runtime.unpack(place))
        end
    end
    visit(1)
    return result
end

function einsum.try(input, traced)
    local text = input:gsub(" ", ""):gsub("%.%.%.", "*")
    local left, output = text:match("^(.-)%->(.*)$")
    local labels, implied = labels_of(left or text)
    local _, work = shape_of(labels)
    local terms, operands, all_fit = {}, {}, true
    for term in ((left or text) .. ","):gmatch("([^,]*),") do
        if #terms < MOST_OPERANDS and work <= MOST_ELEMENTS then
            terms[#terms + 1] = term
            operands[#terms] = operand_for(term, #terms)
            all_fit = all_fit and operands[#terms].dtype == "int32"
        end
    end
    local ok, result = oracles.judged("einsum", traced(tn.einsum, input, runtime.unpack(operands)))
    if ok and all_fit and work <= MOST_MODELLED then
        output = (output or implied):gsub("%*", labels:match("%*?"))
        oracles.agree("einsum", tn.asarray(result, "int32"), model(labels, terms, operands, output))
    end
    return ok
end

return { einsum }
