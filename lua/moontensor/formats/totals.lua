-- Looks for rows of totals at the end of delimited text.
local dialect = require("moontensor.formats.dialect")

local find, gmatch, gsub, lower = string.find, string.gmatch, string.gsub, string.lower

local TOTALS = { sum = true, average = true, mean = true, all = true }
local MOST_TOTALS = 8 -- a whole file may be labelled All

local totals = {}

---Labels that differ only in their digits, as dates do, belong to rows of data.
---@param label string
---@param other? string
---@return boolean
function totals.is_alike(label, other)
    return gsub(label, "%d+", "0") == (gsub(other or "", "%d+", "0"))
end

---Looks for a label in the last row, unless that is the only one.
---@param layout moontensor.TextLayout
---@param start moontensor.TextPlace of the data
---@param has_keys any whether dates or labels are read, so that a row without its first stands out
---@return string? label but none of the same form as the label above it
---@return integer? footer the lines to leave out, if it and any above it say that they are totals
---@return integer lines from it to the end, with the comments
function totals.last_label(layout, start, has_keys)
    local text, label, footer, lines = layout.text, nil, nil, 0
    local offset = dialect.last_line(text, text.size)
    while offset > start.offset do
        local above = { offset = dialect.last_line(text, offset), line = 1 }
        lines = lines + 1
        if dialect.excerpt(text, offset, offset + 2) ~= "# " then
            local row, others = dialect.split(layout, { offset = offset, line = 1 }, true), nil
            for column in gmatch(row.kinds, "()t") do
                local cell, word = row.texts[column], gsub(lower(row.texts[column]), ":$", "")
                others = others or dialect.split(layout, above, true).texts
                if TOTALS[word] or find(word, "totals?%f[%A]") then
                    label, footer = footer and label or cell, lines
                end
                label = label or not totals.is_alike(cell, others[column]) and cell or nil
            end
            label = label or has_keys and find(row.kinds, "^[em]") and row.texts[1] or nil
            if footer ~= lines or lines > MOST_TOTALS then
                break
            end
        end
        offset = above.offset
    end
    return label, footer, lines
end

return totals
