-- A model in several files, through the .index.json that says which holds each tensor.
local check = require("moontensor.support.check")
local choose = require("moontensor.formats.selection")
local faults = require("moontensor.formats.faults")
local json = require("moontensor.formats.json")
local sources = require("moontensor.formats.source")
local tensors = require("moontensor.formats.tensors")
local load_part = require("moontensor.support.parts")
local next_pair = require("moontensor.core").internal.next_pair

local ipairs, type = ipairs, type
local find, gsub, match = string.find, string.gsub, string.match

local shards = { read_options = { names = true }, write_options = {} }

---Goes by the name alone: Hugging Face's cache makes each shard a link to another folder.
---@param file string
---@return boolean
local function stays_inside(file)
    return not find(file, "[^ -\255]")
        and not find(file, "[\\:]")
        and not find("/" .. file .. "/", "/[. ]*/")
end

---@param source moontensor.Source
---@param names any
---@return { name: string, wanted: table<string, boolean> }[] files in order of name
local function parse_index(source, names)
    if source.size > json.LONGEST then
        check.fail("an index may have %d bytes, and this has %.0f", json.LONGEST, source.size)
    end
    local text = gsub(source:text(0, source.size, "the index"), "^\239\187\191", "")
    local map = json.parse_object(text).weight_map
    if not json.is_object(map) then
        check.fail("it has no weight_map, so it is not an index of shards")
    end
    local members, files, wanted = {}, {}, {}
    for name in next_pair, map do
        members[#members + 1] = { name = name }
    end
    for _, member in ipairs(choose(members, names)) do
        local name, file = member.name, map[member.name]
        if type(file) ~= "string" or not stays_inside(gsub(file, "^%./", "")) then
            local what = "the shard of " .. faults.quote(name)
            check.expected(file, what, "a file inside the index's folder")
        elseif not wanted[file] then
            wanted[file] = {}
            files[#files + 1] = { name = file, wanted = wanted[file] }
        end
        wanted[file][name] = true
    end
    return tensors.sort_by_name(files)
end

---@param file string
---@return { read_header: function, read_array: function }
local function format_of(file)
    local is_checkpoint = find(file, "%.bin$") or find(file, "%.pth?$")
    return load_part("moontensor.formats." .. (is_checkpoint and "checkpoint" or "safetensors"))
end

---@param index moontensor.Source
---@param names any nil for all
---@param visit fun(shard: moontensor.Source, array: moontensor.PlacedArray, format: table)
---@return table<string, string>? metadata of the shards that were opened
local function each_array(index, names, visit)
    local folder, merged = match(index.path or "", "^.*[/\\]") or "", nil
    for _, file in ipairs(parse_index(index, names)) do
        sources.with_file(folder .. file.name, index.mode, function(shard)
            local format = format_of(file.name)
            local arrays, metadata = format.read_header(shard)
            for _, array in ipairs(arrays) do
                if file.wanted[array.name] then
                    file.wanted[array.name] = nil
                    visit(shard, array, format)
                end
            end
            local absent = next_pair(file.wanted)
            if absent then
                check.fail("it lacks %s, which the index puts there", faults.quote(absent))
            end
            for key, value in next_pair, metadata or {} do
                merged = merged or {}
                merged[key] = value
            end
        end)
    end
    return merged
end

---@param source moontensor.Source
---@param options table
---@return table<string, any> tensors
---@return table<string, string>? metadata
function shards.read(source, options)
    local found = {}
    local metadata = each_array(source, options.names, function(shard, array, format)
        found[array.name] = format.read_array(shard, array)
    end)
    return found, metadata
end

---@param source moontensor.Source
---@return moontensor.FileEntry[] entries
---@return table<string, string>? metadata
function shards.inspect(source)
    local entries = {}
    local metadata = each_array(source, nil, function(_, array)
        entries[#entries + 1] = tensors.entry(array, array.name)
    end)
    return tensors.sort_by_name(entries), metadata
end

return shards
