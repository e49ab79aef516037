-- What to say about a name that does not exist.
local core = require("moontensor.core")
local foreign = require("moontensor.help.foreign")
local load_part = require("moontensor.parts")

local next_pair = core.internal.next_pair
local tn, distance = core.module, core.internal.edit_distance
local find, format = string.find, string.format

local advice, replacements, is_property = {}, {}, {}

for names, ours in next_pair, foreign do
    for name in names:gmatch("%S+") do
        replacements[name] = ours
    end
end
for _, name in ipairs(core.internal.property_names) do
    is_property[name] = true
end

---@param name string
---@return boolean
function advice.is_property(name)
    return is_property[name] == true
end

---Short names are too alike to guess at, unless only their case differs.
---@param name string
---@param spellings table<string, table> tables of names, by what is written before them
---@return string?
local function nearest(name, spellings)
    local best, least = nil, #name >= 8 and 2 or #name >= 4 and 1 or 0
    for prefix, members in next_pair, spellings do
        for candidate in next_pair, members do
            local apart = distance(name:lower(), tostring(candidate):lower())
            local spelling = prefix .. tostring(candidate)
            if apart < least or apart == least and (not best or spelling < best) then
                best, least = spelling, apart
            end
        end
    end
    return best and "did you mean " .. best .. "?"
end

---@param name string
---@return string? advice if the name is another library's, or ours in another place
local function relocation(name)
    if replacements[name] then
        return "use " .. replacements[name]
    elseif rawget(tn, name) then
        return "use tn." .. name
    end
    for _, space in ipairs({ "linalg", "nn", "fft", "plot" }) do
        if rawget(tn[space], name) then
            return format("use tn.%s.%s", space, name)
        end
    end
    return is_property[name] and "use t." .. name or core.methods[name] and "use t:" .. name
end

---@param name string
---@return string?
function advice.for_tensor(name)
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
    local hint = relocation(key) or nearest(key, { ["tn." .. prefix] = space })
    local is_withheld = hint
        and core.internal.is_sandboxed
        and load_part("moontensor.help.catalog").entries[prefix .. key]
    return hint and not is_withheld and format("there is no tn.%s%s; %s", prefix, key, hint) or nil
end

return advice
