-- Quotes what a file holds for an error, and closes a file whatever happens.
local attempt, error = require("moontensor.core").internal.attempt, error
local gsub, sub = string.gsub, string.sub

local faults = {}

---Untrusted text, for a message.
---@param text string
---@param most? integer bytes to show
---@return string
function faults.quote(text, most)
    most = most or 100
    return '"' .. gsub(sub(text, 1, most), "%c", "?") .. (#text > most and '..."' or '"')
end

---A long path keeps its end, where the file's name is.
---@param path string
---@return string
function faults.quote_path(path)
    return (#path > 400 and '"...' or '"') .. gsub(sub(path, -400), "%c", "?") .. '"'
end

---@param resource any
---@param ok boolean
---@return any ...
local function close(resource, ok, ...)
    resource:close()
    if not ok then
        error((...), 0)
    end
    return ...
end

---Calls `action`, and closes `resource` whether it raises or not.
---@param resource any
---@param action function
---@return any ...
function faults.closing(resource, action, ...)
    return close(resource, attempt(action, ...))
end

return faults
