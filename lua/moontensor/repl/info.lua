-- `moontensor info FILE`.
local show = require("moontensor.repl.show")
local text = require("moontensor.repl.text")
local next_pair = require("moontensor.core").internal.next_pair

---@param shape number[]
---@return string
local function shape_text(shape)
    local lengths = {}
    for axis, length in ipairs(shape) do
        lengths[axis] = text.number(length, 17)
    end
    return "(" .. table.concat(lengths, ", ") .. ")"
end

---@param path string
---@return string
return function(path)
    local entries, metadata = require("moontensor.formats").inspect(path)
    local rows, total = { { "name", "shape", "dtype", "size" } }, 0.0
    for _, entry in ipairs(entries) do
        local name = text.shorten(text.clean(entry.name or "-"), 200)
        local dtype = text.clean(entry.dtype)
        rows[#rows + 1] = { name, shape_text(entry.shape), dtype, text.bytes(entry.nbytes) }
        total = total + entry.nbytes
    end
    local lines = text.align(rows)
    local noun = #entries == 1 and "tensor" or "tensors"
    lines[#lines + 1] = ("%d %s, %s"):format(#entries, noun, text.bytes(total))
    if metadata and next_pair(metadata) then
        lines[#lines + 1] = "metadata: " .. show.value(metadata)
    end
    return table.concat(lines, "\n")
end
