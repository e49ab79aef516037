-- Completion of a path inside a string. A "~" is no home folder here, as it is none to tn.load.
local internal = require("moontensor.core").internal

local find, match, open, sub = string.find, string.match, io.open, string.sub

---@param path string
---@return boolean
local function is_folder(path)
    local handle = open(path .. "/.")
    return handle ~= nil and handle:close() and true
end

---@param typed string the start of a path
---@return string[] names those in its folder that begin as it ends; a folder's ends in "/"
---@return string word what has been typed of them
return function(typed)
    local folder, word = match(typed, "^(.-)([^/]*)$")
    local place, names = find(folder, "^/") and folder or "./" .. folder, {}
    for _, path in
        ipairs(find(typed, "\0", 1, true) and {} or internal.files_beginning(place .. word))
    do
        local name = match(path, "[^/]*$")
        if sub(name, 1, 1) ~= "." or word ~= "" then
            names[#names + 1] = name .. (is_folder(place .. name) and "/" or "")
        end
    end
    return names, word
end
