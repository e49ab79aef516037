-- The tensors in an argument, in an order that is the same on every rank, with a line for each that
-- the ranks can compare.
local core = require("moontensor.mpi.core")
local job = require("moontensor.mpi.job")
local tn = require("moontensor")

local concat, find, format, sort = table.concat, string.find, string.format, table.sort

---@class moontensor.mpi.Leaf
---@field path string
---@field tensor tn.Tensor
---@field source tn.Tensor what to read: the tensor, or a copy of it
---@field low number the address at which its memory starts
---@field high number and ends

local leaves = {}

---Raises unless the tensor can be read, or written, on the host with no gradient lost.
---@param tensor tn.Tensor
---@param path string
---@param is_written boolean
---@return moontensor.mpi.Leaf
local function checked(tensor, path, is_written)
    local ok, low, high
    if tensor.is_valid and tensor.is_exclusive then
        ok, low, high = pcall(tensor.borrow, tensor, function(view)
            return core.extent(view, is_written)
        end)
    else
        ok, low, high = pcall(core.extent, tensor, is_written)
    end
    if not ok then
        job.fail("%s: %s", path, (job.reason(low):gsub("^moontensor: ", "")))
    end
    return { path = path, tensor = tensor, source = tensor, low = low, high = high }
end

---@param x any a tensor, or what tn.asarray makes one of
---@return tn.Tensor
function leaves.single(x)
    return checked(tn.is_tensor(x) and x or tn.asarray(x), "x", false).tensor
end

---@param tensor tn.Tensor
---@return string
function leaves.describe(tensor)
    local text = format("%s (%s)", tensor.dtype, concat(tensor.shape, ", "))
    return tensor.layout and text .. " in " .. tensor.layout or text
end

---@param key any
---@param path string of the table
---@return string step such as ".weight" or "[2]"
local function step_to(key, path)
    if type(key) == "string" then
        return find(key, "^[A-Za-z_][A-Za-z0-9_]*$") and "." .. key
            or format("[%q]", key):gsub("\n", "n")
    elseif type(key) == "number" then
        return format(key % 1 == 0 and key > -2 ^ 63 and key < 2 ^ 63 and "[%d]" or "[%.17g]", key)
    elseif type(key) ~= "boolean" then
        job.fail("%s has a %s as a key, which other ranks cannot match", path, type(key))
    end
    return format("[%s]", tostring(key))
end

---@param holder table
---@param path string
---@return string[] steps to what may be or hold a tensor, in order
---@return table<string, any> values by step
local function children(holder, path)
    local steps, values = {}, {}
    for _, key in ipairs(core.keys(holder)) do
        local value = rawget(holder, key)
        if type(value) == "table" or type(value) == "number" or tn.is_tensor(value) then
            local step = step_to(key, path)
            steps[#steps + 1], values[step] = step, value
        end
    end
    sort(steps, core.precedes)
    return steps, values
end

---A tensor or table that is met twice is taken once. Strings, booleans and functions are passed
---over, but not a number, which a script might expect to change.
---@param x any
---@param is_written boolean
---@param lines string[] receives a line for each
---@return moontensor.mpi.Leaf[]
function leaves.of(x, is_written, lines)
    local found, paths = {}, {}
    local function visit(value, path)
        if paths[value] then
            lines[#lines + 1] = format("%s, the same as %s", path, paths[value])
        elseif tn.is_tensor(value) then
            paths[value], found[#found + 1] = path, checked(value, path, is_written)
            lines[#lines + 1] = format("%s of %s", path, leaves.describe(value))
        elseif type(value) == "table" then
            paths[value] = path
            local steps, values = children(value, path)
            for _, step in ipairs(steps) do
                visit(values[step], path .. step)
            end
        elseif type(value) == "number" then
            job.fail("%s is a number, which cannot change in place; use tn.tensor(%s)", path, path)
        else
            job.fail("x must be a tensor or a table of tensors, got %s", type(value))
        end
    end
    visit(x, "x")
    return found
end

---Has each leaf that may share memory with another read from a copy, since the other may be
---written first.
---@param found moontensor.mpi.Leaf[]
function leaves.separate(found)
    local by_address = {}
    for _, leaf in ipairs(found) do
        by_address[#by_address + 1] = leaf.high > leaf.low and leaf or nil
    end
    sort(by_address, function(a, b)
        return a.low < b.low
    end)
    local reached = 0
    for k, leaf in ipairs(by_address) do
        local following = by_address[k + 1]
        if leaf.low < reached or following and following.low < leaf.high then
            leaf.source = leaf.tensor:copy()
        end
        reached = math.max(reached, leaf.high)
    end
end

return leaves
