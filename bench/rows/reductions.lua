local function along(name, axis)
    return function(a)
        return a[name](a, axis)
    end
end

local function position_along(axis)
    local options = { axis = axis, base = 0 }
    return function(a)
        return a:argmax(options)
    end
end

local functions = {}
for axis, suffix in pairs({ [0] = "", "_1", "_2" }) do
    axis = axis > 0 and axis or nil
    local names = "sum mean max var nanmean nanmax any count_nonzero"
        .. " cumulative_sum cumulative_max cumulative_min"
    for name in names:gmatch("%S+") do
        functions[name .. suffix] = along(name, axis)
    end
    functions["argmax" .. suffix] = position_along(axis)
end
return functions
