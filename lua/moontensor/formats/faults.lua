-- Errors that say where in a file they arose.
local error, pcall, type = error, pcall, type
local gsub, match, sub = string.gsub, string.match, string.sub

local faults = {}

---Untrusted text, for a message.
---@param text string
---@return string
function faults.quote(text)
    return '"' .. gsub(sub(text, 1, 100), "%c", "?") .. (#text > 100 and '..."' or '"')
end

---A long path keeps its end, where the file's name is.
---@param path string
---@return string
function faults.quote_path(path)
    return (#path > 400 and '"...' or '"') .. gsub(sub(path, -400), "%c", "?") .. '"'
end

---Drops the position and the name that an error from one of our own functions begins with.
---@param message string
---@return string
local function bare(message)
    message = match(message, '^[^"\n]-:%d+: (.*)$') or message
    return match(message, "^[%l%d_]+: (.*)$") or message
end

---@param place string
---@param ok boolean
---@return any ...
local function locate(place, ok, ...)
    if ok then
        return ...
    end
    local problem = ...
    error(type(problem) == "string" and place .. ": " .. bare(problem) or problem, 0)
end

---Calls `action`, and begins any error that it raises with `place`.
---@param place string
---@param action function
---@return any ...
function faults.within(place, action, ...)
    return locate(place, pcall(action, ...))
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
    return close(resource, pcall(action, ...))
end

return faults
