-- tn.fuse and t:map, the two functions that take a Lua function to apply to elements.
local core = require("moontensor.core")
local check = require("moontensor.support.check")
local load_part = require("moontensor.support.parts")

local type = type
local tn = core.module

---@param fn any
local function check_function(fn)
    if type(fn) ~= "function" then
        check.expected(fn, "fn", "a function")
    end
end

core.internal.define({
    name = "fuse",
    kind = "opaque",
    required = "fn",
    ---@param fn function
    ---@return function
    run = function(fn)
        check_function(fn)
        return load_part("moontensor.fuse.call")(fn)
    end,
})

core.internal.define({
    name = "map",
    method = true,
    kind = "opaque",
    calls_back = true,
    required = "x fn",
    options = "dtype",
    ---@param x any
    ---@param fn function
    ---@param options {dtype: string?}
    ---@return any
    run = function(x, fn, options)
        check_function(fn)
        x = tn.asarray(x)
        local size, shape = x.size, x.shape
        local source = x:reshape({ size })
        local result = tn.zeros({ size }, { dtype = check.default(options.dtype, x.dtype) })
        for i = 1, size do
            local value = fn(source:get(i))
            if value == nil then
                check.fail("fn returned nothing for element %.0f", i)
            end
            result:set(i, value)
            if i % 4096 == 0 then
                core.internal.poll(32 * 4096)
            end
        end
        if #shape == 0 then
            return result:get(1)
        end
        return result:reshape(shape)
    end,
})
