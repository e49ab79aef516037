-- The columns that UTF-8 text fills in a terminal. East Asian characters and emoji take two, and
-- combining marks none. The ranges are Unicode's main blocks of each, not its whole table.
local concat, floor, rep = table.concat, math.floor, string.rep

local CHARACTER = "[^\128-\191][\128-\191]*"
local RANGES = { -- first, last, columns
    { 0x0300, 0x036F, 0 },
    { 0x1100, 0x115F, 2 },
    { 0x1160, 0x11FF, 0 },
    { 0x200B, 0x200F, 0 },
    { 0x20D0, 0x20FF, 0 },
    { 0x3099, 0x309A, 0 },
    { 0x2E80, 0xA4CF, 2 },
    { 0xAC00, 0xD7A3, 2 },
    { 0xF900, 0xFAFF, 2 },
    { 0xFE00, 0xFE0F, 0 },
    { 0xFE30, 0xFE6F, 2 },
    { 0xFF01, 0xFF60, 2 },
    { 0xFFE0, 0xFFE6, 2 },
    { 0x1F300, 0x1FAFF, 2 },
    { 0x20000, 0x3FFFD, 2 },
}

local width = {}

---@param character string
---@return integer
local function columns_of(character)
    if #character == 1 then
        return 1
    end
    local code = character:byte() % 2 ^ (7 - #character)
    for k = 2, #character do
        code = code * 64 + character:byte(k) % 64
    end
    for _, range in ipairs(RANGES) do
        if code >= range[1] and code <= range[2] then
            return range[3]
        end
    end
    return 1
end

---@param line string
---@return integer columns
function width.of(line)
    local columns = 0
    for character in line:gmatch(CHARACTER) do
        columns = columns + columns_of(character)
    end
    return columns
end

---@param line string
---@param columns integer
---@param tail_room integer the columns that are kept of its end
---@return string
local function cut(line, columns, tail_room)
    local total = width.of(line)
    if total <= columns then
        return line
    end
    local head, tail, used = {}, {}, 0
    for character in line:gmatch(CHARACTER) do
        local start, own = used, columns_of(character)
        used = used + own
        if used < columns - tail_room then
            head[#head + 1] = character
        elseif start >= total - tail_room and (own > 0 or #tail > 0) then
            tail[#tail + 1] = character
        end
    end
    return concat(head) .. "…" .. concat(tail)
end

---Leaves out the middle, since similar names often differ only at their ends.
---@param line string
---@param columns integer
---@return string
function width.shorten(line, columns)
    return cut(line, columns, floor((columns - 1) / 3))
end

---Leaves out the end.
---@param line string
---@param columns integer
---@return string
function width.truncate(line, columns)
    return cut(line, columns, 0)
end

---@param line string
---@param columns integer
---@return string
function width.align_left(line, columns)
    return line .. rep(" ", columns - width.of(line))
end

---@param line string
---@param columns integer
---@return string
function width.align_right(line, columns)
    return rep(" ", columns - width.of(line)) .. line
end

---@param lines string[]
---@return integer columns
function width.greatest(lines)
    local greatest = 0
    for _, line in ipairs(lines) do
        greatest = math.max(greatest, width.of(line))
    end
    return greatest
end

return width
