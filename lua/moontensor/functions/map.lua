-- t:map, which applies a Lua function to each element.
local core = require("moontensor.core")
local check = require("moontensor.support.check")

local type = type
local tn = core.module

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
        if type(fn) ~= "function" then
            check.expected(fn, "fn", "a function")
        end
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
