-- What to say about a name that does not exist.
local core = require("moontensor.core")
local foreign = require("moontensor.help.foreign")
local load_part = require("moontensor.support.parts")
local recipes = require("moontensor.help.recipes")

local next_pair = core.internal.next_pair
local tn, closeness = core.module, core.internal.closeness
local concat, find, format = table.concat, string.find, string.format

local advice, hints, recipes_named, is_lookalike, is_property = {}, {}, {}, {}, {}

for _, hint in ipairs(foreign.hints) do
    for name in hint[1]:gmatch("%S+") do
        hints[name] = hints[name] or {}
        table.insert(hints[name], hint)
    end
end
for _, recipe in ipairs(recipes.all) do
    if recipe.name then
        recipes_named[recipe.name] = recipes_named[recipe.name] or {}
        table.insert(recipes_named[recipe.name], recipe)
    end
end
for name in foreign.lookalikes:gmatch("%S+") do
    is_lookalike[name] = true
end
for _, name in ipairs(core.internal.property_names) do
    is_property[name] = true
end

---@param name string
---@return boolean
function advice.is_property(name)
    return is_property[name] == true
end

---@param name string
---@return boolean
function advice.is_dtype(name)
    return (pcall(tn.can_cast, name, name))
end

---@param name string
---@return boolean
function advice.has_recipe(name)
    return recipes_named[name] ~= nil
end

---@param name string
---@return moontensor.Hint? hint the one that holds for NumPy's function of that name
function advice.numpy_hint(name)
    for _, hint in ipairs(hints[name] or {}) do
        if (hint.from or "NumPy") == "NumPy" then
            return hint
        end
    end
end

---@param name string
---@param spellings table<string, table> tables of names, by what is written before them
---@return string?
local function nearest(name, spellings)
    local best, highest = nil, 1
    for prefix, members in next_pair, is_lookalike[name] and {} or spellings do
        for candidate in next_pair, members do
            local score = closeness(name, tostring(candidate))
            local spelling = prefix .. tostring(candidate)
            if score > highest or score == highest and (not best or spelling < best) then
                best, highest = spelling, score
            end
        end
    end
    return best and "did you mean " .. best .. "?"
end

---@param name string
---@return string? advice if the name is another library's
local function translation(name)
    local parts, has_axis = {}, false
    for k, hint in ipairs(hints[name] or {}) do
        local call = (hint.from and hint.from .. "'s " or "")
            .. name
            .. (hint[2] and "(" .. hint[2] .. ")" or "")
        parts[k] = format("for %s, use %s", call, hint[3])
            .. (hint.but and ", but " .. hint.but or "")
            .. (hint.note and "; " .. hint.note or "")
        has_axis = has_axis or find(hint[2] or "", "ax[ie]s") ~= nil
    end
    return parts[1] and concat(parts, "; ") .. (has_axis and "; our axes count from 1" or "")
end

---@param name string
---@return string
local function from_recipes(name)
    local parts = {}
    for k, recipe in ipairs(recipes_named[name]) do
        parts[k] = format("to %s, use %s", recipe[1], recipe[3])
    end
    return concat(parts, "; ") .. '; tn.help("recipes") has more'
end

---@param name string
---@return string? advice if the name is another library's, or ours in another place
local function relocation(name)
    if hints[name] then
        return translation(name)
    elseif recipes_named[name] then
        return from_recipes(name)
    elseif type(rawget(tn, name)) == "function" then
        return "use tn." .. name
    end
    for _, space in ipairs({ "linalg", "nn", "fft", "plot", "optim" }) do
        if rawget(tn[space], name) then
            return format("use tn.%s.%s", space, name)
        end
    end
    return is_property[name] and "use t." .. name or core.methods[name] and "use t:" .. name
end

---@param name string
---@return string?
function advice.for_tensor(name)
    if advice.is_dtype(name) then
        return format('to convert, use t:astype("%s")', name)
    end
    return relocation(name) or nearest(name, { ["t:"] = core.methods, ["t."] = is_property })
end

---@param name string
---@return string?
function advice.for_name(name)
    return advice.for_tensor(name)
        or nearest(name, { [""] = tn, ["linalg."] = tn.linalg, ["nn."] = tn.nn, ["fft."] = tn.fft })
end

---Most missing fields are simply nil, as Lua expects: those that a sandbox leaves out, methods
---(for `tn[name] or t[name]`), the keys that other code probes for, and whatever has no advice.
---@param prefix string such as "linalg.", or empty
---@param key any
---@return string? message
function advice.for_module(prefix, key)
    if
        type(key) ~= "string"
        or not find(key, "^%a[%w_]*$")
        or prefix == "" and core.methods[key]
    then
        return nil
    end
    local space = prefix == "" and tn or tn[prefix:sub(1, -2)]
    local hint = advice.is_dtype(key) and format('a dtype is a string, such as "%s"', key)
        or translation(prefix .. key)
        or relocation(key)
        or nearest(key, { ["tn." .. prefix] = space })
    local is_withheld = hint
        and core.internal.is_sandboxed
        and load_part("moontensor.help.catalog").entries[prefix .. key]
    return hint and not is_withheld and format("there is no tn.%s%s; %s", prefix, key, hint) or nil
end

return advice
