-- Gives the declarations of a public header, one to a line, and struct members by position.

-- Their values say which release this is.
local VERSIONS = { MT_VERSION = true, MT_LUA_API_VERSION = true }
-- Their size travels with them, so they can grow at the end.
local GROWING = { mt_lua_options = true, mt_lua_functions = true }

local function tidy(text)
    return (text:gsub("%s+", " "):match("^ ?(.-) ?$"))
end

local function add_members(lines, name, body)
    local position = 0
    for declaration in body:gmatch("([^;]+);") do
        position = position + 1
        lines[#lines + 1] = ("struct %s %d: %s"):format(name, position, tidy(declaration))
    end
    lines[#lines + 1] = not GROWING[name] and ("struct %s ends at %d"):format(name, position) or nil
end

return function(source)
    local lines = {}
    source = source:gsub("/%*.-%*/", ""):gsub("#ifdef __cplusplus.-#endif", "")
    for name, value in source:gmatch("#define (MT_[%w_]+)([^\r\n]*)") do
        lines[#lines + 1] = tidy("macro " .. name .. (VERSIONS[name] and "" or value))
    end
    source = source:gsub("#[^\n]*", ""):gsub("typedef enum (%S+) {(.-)}.-;", function(name, body)
        for constant in body:gmatch("[^,]+") do
            lines[#lines + 1] = ("enum %s %s"):format(name, tidy(constant))
        end
        return ""
    end)
    source = source:gsub("typedef struct (%S+) {(.-)}.-;", function(name, body)
        add_members(lines, name, body)
        return ""
    end)
    for declaration in source:gsub("%b{}", ";"):gmatch("([^;]+);") do
        local text = tidy(declaration)
        local is_exported = not (
            text:find("^static")
            or text:find("^typedef")
            or not text:find("%(")
        )
        lines[#lines + 1] = (is_exported and "export " or "") .. text
    end
    return table.concat(lines, "\n") .. "\n"
end
