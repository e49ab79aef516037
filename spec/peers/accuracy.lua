-- Checks the tables whose paths are given, one to a line. Prints each miss, then a count and
-- the library that was loaded, where the system tells.
local tn = require("moontensor")

local function read_table(path)
    local sets = {}
    for line in io.lines(path) do
        local dtype, input, output, ulps = line:match("^np%.(%w+),%s*0x(%x+),%s*0x(%x+),%s*(%d+)")
        if dtype then
            sets[dtype] = sets[dtype] or {}
            table.insert(sets[dtype], { input = input, output = output, ulps = tonumber(ulps) })
        end
    end
    return sets
end

-- The floats whose bits a column gives in hexadecimal.
local function column(rows, name, dtype)
    local words = {}
    for i, row in ipairs(rows) do
        local digits = ("0"):rep(16) .. row[name]
        words[i] = { tonumber(digits:sub(-16, -9), 16), tonumber(digits:sub(-8), 16) }
    end
    local halves = tn.tensor(words, "uint64")
    local bits = halves[{ {}, 1 }]:bitwise_left_shift(32) + halves[{ {}, 2 }]
    return bits:astype(dtype == "float32" and "uint32" or "uint64"):view(dtype)
end

-- Numbers the floats in order, so that neighbours differ by one.
local function rank(floats)
    local size = floats:abs():view(floats.dtype == "float32" and "int32" or "int64")
    return tn.where(floats:signbit(), -size, size):astype("int64")
end

local function check(name, dtype, rows)
    local wanted, got = column(rows, "output", dtype), tn[name](column(rows, "input", dtype))
    local distances = (rank(got) - rank(wanted)):abs():astype("float64")
    for i, row in ipairs(rows) do
        local both_nan = got[i] ~= got[i] and wanted[i] ~= wanted[i]
        if not both_nan and (distances[i] > row.ulps or distances[i] < 0) then
            print(("%s of %s 0x%s is %g ULP off"):format(name, dtype, row.input, distances[i]))
        end
    end
end

return function(paths)
    local count = 0
    for path, name in paths:gmatch("([^\n]*%-(%w+)%.csv)") do
        for dtype, rows in pairs(read_table(path)) do
            check((name:gsub("^arc", "a")), dtype, rows)
            count = count + #rows
        end
    end
    local maps = io.open("/proc/self/maps")
    local library = maps and (maps:read("*a"):find("libsleef", 1, true) and "SLEEF" or "libm")
    print(count .. " results checked with " .. (library or "some library"))
end
