-- Temporary folders, on any system. lfs comes with busted.
local lfs = require("lfs")

local scratch = {}

local function names_in(folder)
    local names = {}
    for name in lfs.dir(folder) do
        if name ~= "." and name ~= ".." then
            names[#names + 1] = name
        end
    end
    table.sort(names)
    return names
end

-- Returns the path of a new, empty folder.
function scratch.make()
    local path = os.tmpname()
    os.remove(path)
    assert(lfs.mkdir(path))
    return path
end

-- The names in a folder, sorted, each followed by a line break.
function scratch.list(folder)
    local names = names_in(folder)
    names[#names + 1] = ""
    return table.concat(names, "\n")
end

-- Removes a file, or a folder with all that is in it. Links are not followed.
function scratch.remove(path)
    if lfs.symlinkattributes(path, "mode") ~= "directory" then
        os.remove(path)
        return
    end
    for _, name in ipairs(names_in(path)) do
        scratch.remove(path .. "/" .. name)
    end
    lfs.rmdir(path)
end

return scratch
