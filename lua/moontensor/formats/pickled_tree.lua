-- Turns the nodes of a checkpoint's pickle into tables, and lists its tensors by path.
--
-- Containers can hold each other many times over, or in a circle, so a few bytes can describe a
-- tree that no walk would ever finish. `check` visits each container once and bounds the tree,
-- which the other functions here, and the script that gets the tables, can then walk as they like.
local check = require("moontensor.support.check")
local choose = require("moontensor.formats.selection")
local objects = require("moontensor.formats.pickled_objects")
local pickle = require("moontensor.formats.pickle")
local poll = require("moontensor.core").internal.poll

local ipairs, setmetatable, tostring, type = ipairs, setmetatable, tostring, type
local find, format, gmatch, sub = string.find, string.format, string.gmatch, string.sub
local max = math.max
local kind_of, NONE = pickle.kind, pickle.NONE

local DEEPEST, MOST_REPEATED = 64, 2 ^ 20
local LONGEST_LISTING, LONGEST_PARENT = 10 ^ 8, 4096
local IS_CONTAINER = { dict = true, list = true, tuple = true, set = true }

local tree = {}

---@param depth integer
local function check_depth(depth)
    if depth > DEEPEST then
        check.fail("its containers are nested more than %d deep", DEEPEST)
    end
end

---Gives each container its `height`, its `count` of values at any depth, and `has_tensors`.
---@param value any
---@param depth integer how many containers it is in
---@param tally { repeated: number }
---@return any value with a storage made a tensor
local function measure(value, depth, tally)
    local kind = kind_of(value)
    if kind == "global" then
        objects.refuse(value.name)
    elseif kind == "storage" then
        return objects.tensor_of(value)
    elseif not IS_CONTAINER[kind] then
        return value
    elseif value.is_open then
        check.fail("one of its containers holds itself")
    elseif value.height then
        check_depth(depth + value.height)
        tally.repeated = tally.repeated + value.count
        if tally.repeated > MOST_REPEATED then
            check.fail("its shared containers repeat more than %.0f values", MOST_REPEATED)
        end
        return value
    end
    check_depth(depth + 1)
    local height, count = 0, #value
    value.is_open, value[0] = true, value.attributes
    for k = value.attributes and 0 or 1, #value do
        local item = measure(value[k], depth + 1, tally)
        value[k] = item
        if type(item) == "table" then
            height, count = max(height, item.height or 0), count + (item.count or 0)
            value.has_tensors = value.has_tensors or item.has_tensors or item.kind == "tensor"
        end
        poll(100)
    end
    if value.attributes and value.attributes.has_tensors then
        check.fail("a dict has a tensor among its attributes; save that as an item")
    end
    value.is_open, value.height, value.count = nil, height + 1, count
    return value
end

---@param root any what the pickle gave
---@return any root
function tree.check(root)
    return measure(root, 0, { repeated = 0 })
end

---@param node moontensor.PickleNode
---@param visit fun(key: any, item: any) the key of a sequence's item is its position
local function each_item(node, visit)
    local step = node.kind == "dict" and 2 or 1
    for k = step, #node, step do
        visit(step == 1 and k or node[k - 1], node[k])
        poll(100)
    end
end

---@param parent? string
---@param key any
---@return string
local function path_of(parent, key)
    local label = type(key) == "table" and (key.name or "?") or tostring(key)
    if type(key) == "number" and key % 1 == 0 and find(label, "[^%d-]") then
        label = format("%.0f", key)
    end
    poll(#label)
    return parent and parent .. "/" .. label or label
end

---@param root any
---@param visit fun(path: string?, tensor: moontensor.PickledTensor) a lone tensor has no path
function tree.each_tensor(root, visit)
    local length = 0
    local function descend(value, path)
        length = length + #(path or "")
        if length > LONGEST_LISTING then
            check.fail("the paths of its tensors have more than %.0f bytes", LONGEST_LISTING)
        elseif value.kind == "tensor" then
            return visit(path, value)
        end
        each_item(value, function(key, item)
            if type(item) == "table" and (item.has_tensors or item.kind == "tensor") then
                descend(item, path_of(path, key))
            end
        end)
    end
    if type(root) == "table" then
        descend(root)
    end
end

---@alias moontensor.TensorReader fun(tensor: moontensor.PickledTensor, key: any): any

---@param value any
---@param read moontensor.TensorReader
---@param key? any under which it lies
---@return any
local function convert(value, read, key)
    if type(value) ~= "table" then
        return value
    elseif value == NONE or value.kind == "dtype" then
        return value.name
    elseif value.result then
        return value.result
    elseif value.kind == "tensor" then
        value.result = read(value, key)
        return value.result
    end
    local result, seen = {}, value.kind == "dict" and {}
    each_item(value, function(node, item)
        local name = convert(node, read)
        if name == nil or type(name) == "number" and name ~= name then
            check.fail("a dict has None or NaN as a key, which a table cannot have")
        elseif seen and seen[name] then
            check.fail("two keys of a dict are both %s in Lua", check.describe(name))
        elseif seen then
            seen[name] = true
        elseif item == NONE then
            result.n = #value
        end
        result[name] = convert(item, read, name)
    end)
    if value.attributes then
        setmetatable(result, { __index = convert(value.attributes, read) })
    end
    value.result = result
    return result
end

---A copy of a node with only the items at the `wanted` paths. A sequence becomes a dict, so that
---its items keep their positions.
---@param node any
---@param path? string
---@param wanted table<string, boolean> true for a path to keep, and false for one that leads there
---@param found { name: string }[] gains the paths that are met
---@return moontensor.PickleNode
local function prune(node, path, wanted, found)
    local pruned = { kind = "dict" }
    each_item(IS_CONTAINER[kind_of(node)] and node or {}, function(key, item)
        local inner = path_of(path, key)
        if wanted[inner] ~= nil then
            local part = prune(item, inner, wanted, found)
            found[#found + 1], pruned[#pruned + 1] = { name = inner }, key
            pruned[#pruned + 1] = not wanted[inner] and part or item
        end
    end)
    return pruned
end

---@param names any
---@return table<string, boolean> wanted as `prune` takes them
local function wanted_paths(names)
    local wanted = {}
    for _, name in ipairs(check.sequence(names, "names")) do
        if type(name) ~= "string" then
            check.expected(name, "each of names", "a string")
        end
        for slash in gmatch(sub(name, 1, LONGEST_PARENT), "()/") do
            local parent = sub(name, 1, slash - 1)
            wanted[parent] = wanted[parent] or false
            poll(#parent)
        end
        wanted[name] = true
    end
    return wanted
end

---@param root any
---@param read moontensor.TensorReader
---@param names any the paths to keep; nil for all
---@return any
function tree.convert(root, read, names)
    if type(names) ~= "nil" then
        local found = {}
        root = prune(root, nil, wanted_paths(names), found)
        choose(found, names)
    end
    return convert(root, read)
end

return tree
