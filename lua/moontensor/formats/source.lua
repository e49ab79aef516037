-- Where a format's bytes come from: a file, a mapped file or a string. Offsets count from 0.
local check = require("moontensor.support.check")
local faults = require("moontensor.formats.faults")
local tensors = require("moontensor.formats.tensors")
local core = require("moontensor.core")

local internal, tn = core.internal, core.module
local setmetatable = setmetatable

---@class moontensor.Readable
---@field size integer
---@field text fun(self, offset: number, size: number, what: string): string

---@class moontensor.Source: moontensor.Readable
---@field handle any the string, or the open file
---@field path? string
---@field mode? string how it is mapped, if it is
---@field mapping? any the whole file as a uint8 tensor
local Source = {}
Source.__index = Source

---@param offset number
---@param size number
---@param what string
function Source:need(offset, size, what)
    if size > self.size - offset then
        check.fail(
            "the file is cut short or damaged: %s needs %.0f bytes at offset %.0f, but the file "
                .. "has %.0f in all",
            what,
            size,
            offset,
            self.size
        )
    end
end

---@param offset number
---@param size number
---@param what string
---@return any bytes a new uint8 tensor
function Source:bytes(offset, size, what)
    self:need(offset, size, what)
    return internal.read_bytes(self.handle, offset, size)
end

---@param offset number
---@param size number
---@param what string
---@return string
function Source:text(offset, size, what)
    return tensors.into_string(self:bytes(offset, size, what))
end

---A view of the mapping, if there is one and the elements can be used where they lie.
---@param offset number
---@param array moontensor.StoredArray
---@return any? tensor
function Source:view(offset, array)
    self:need(offset, array.nbytes, "the data")
    if not self.mapping then
        return nil
    elseif array.nbytes == 0 then
        return tn.frombuffer(self.mapping, { dtype = array.dtype, shape = array.shape })
    end
    return tensors.is_usable_at(offset, array) and tensors.view(self.mapping, offset, array) or nil
end

---Makes a tensor that was read into memory behave as a mapped one would.
---@param tensor any
---@return any tensor
function Source:settle(tensor)
    if self.mode == "r+" then
        check.fail(
            "its data is compressed, unaligned or in the other byte order, so writes could not "
                .. 'reach the file; map it with "r" or "c"'
        )
    end
    return self.mode == "r" and tensor:readonly() or tensor
end

---@param array moontensor.PlacedArray
---@return any member a tensor, or a placeholder
function Source:member(array)
    return array.is_foreign and tensors.placeholder(array, array.name)
        or self:view(array.offset, array)
        or self:settle(tensors.adopt(self:bytes(array.offset, array.nbytes, "the data"), array))
end

local sources = {}

---@param bytes string
---@return moontensor.Source
function sources.of_string(bytes)
    return setmetatable({ handle = bytes, size = #bytes }, Source)
end

---Calls `action` with a file open, and mapped if `mode` says how. Errors begin with the path.
---@param path string
---@param mode? string
---@param action fun(source: moontensor.Source, options: any): any, any
---@param options? any
---@return any ...
function sources.with_file(path, mode, action, options)
    return check.within(faults.quote_path(path), function()
        local file, size = internal.open_file(path, mode == "r+")
        return faults.closing(file, function()
            local source = { handle = file, size = size, path = path, mode = mode }
            source.mapping = mode and internal.map_file(file, mode)
            return action(setmetatable(source, Source), options)
        end)
    end)
end

return sources
