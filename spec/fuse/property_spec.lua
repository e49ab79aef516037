-- Random expressions, fused and unfused. MOONTENSOR_SEED picks others.
local tn = require("moontensor")
local dtypes = require("spec.support.dtypes")
local expect = require("spec.support.expect")
local random = require("spec.support.random")
local runtime = require("spec.support.runtime")

local SEED = tonumber(os.getenv("MOONTENSOR_SEED")) or 1
local ARGUMENTS = { "a", "b", "c", "d" }
local SPECIAL = { 0 / 0, math.huge, -math.huge, 0, -1 / math.huge, 1e-40, 3e9 }

local function words(text)
    local list = {}
    for word in text:gmatch("%S+") do
        list[#list + 1] = word
    end
    return list
end

local OPERATORS = words("+ - * / % ^")
local UNARY = words([[abs sign negative square reciprocal sqrt cbrt exp expm1 log log1p log2 sin cos
    tan atan sinh tanh asinh erf floor round real imag conj isnan signbit logical_not bitwise_invert
    nan_to_num nn.relu nn.sigmoid nn.gelu]])
local BINARY = words([[add mul floor_divide minimum maximum eq lt ge logical_xor bitwise_and
    bitwise_right_shift copysign nextafter hypot atan2 logaddexp complex isclose]])
local LITERALS = words("2 0.5 -3 300 k (k+1) tn.abs(k) {1} true")

local function expression(rng, depth)
    if depth == 0 then
        return rng:choice(ARGUMENTS)
    end
    local first, form = expression(rng, depth - 1), rng:integer(1, 10)
    local second = rng:uniform() < 0.3 and rng:choice(LITERALS)
        or expression(rng, rng:integer(0, depth - 1))
    if rng:uniform() < 0.3 and form <= 5 then
        first, second = second, first
    end
    if form <= 3 then
        return ("(%s %s %s)"):format(first, rng:choice(OPERATORS), second)
    elseif form <= 5 then
        return ("tn.%s(%s, %s)"):format(rng:choice(BINARY), first, second)
    elseif form <= 7 then
        return ("tn.%s(%s)"):format(rng:choice(UNARY), first)
    elseif form == 8 then
        return ("tn.astype(%s, %q)"):format(first, rng:choice(dtypes.computable))
    elseif form == 9 then
        return ("tn.where(tn.ne(%s, 1), %s, %s)"):format(rng:choice(ARGUMENTS), first, second)
    end
    return ("tn.clip(%s, %s, 300)"):format(first, second)
end

local function compile(body)
    return runtime.compile(
        "local tn = ... return function(a, b, c, d, k) return " .. body .. " end"
    )(tn)
end

local function random_shape(rng, longest)
    local shape = {}
    for axis = 1, rng:integer(1, 3) do
        shape[axis] = rng:integer(1, 4)
    end
    shape[rng:integer(1, #shape)] = rng:choice({ 1, 3, 33, 70, 300, longest })
    return shape
end

-- A tensor that broadcasts to `shape`, in a random layout.
local function operand(rng, shape, dtype, pool)
    local own, size = {}, 1
    for axis = rng:uniform() < 0.8 and 1 or #shape, #shape do
        own[#own + 1] = rng:uniform() < 0.15 and 1 or shape[axis]
        size = size * own[#own]
    end
    local first = rng:integer(1, 50)
    local flat = pool:slice(1, first, first + size - 1):astype(dtype)
    local layout = rng:integer(1, 4)
    if layout == 1 then
        return flat:reshape(flat:reshape(own).T.shape).T
    end
    return layout == 2 and flat:reshape(own):flip() or flat:reshape(own)
end

local function arguments(rng, shape, choices, pool)
    local list = {}
    for k = 1, #ARGUMENTS do
        list[k] = operand(rng, shape, rng:choice(choices), pool)
    end
    list[#list + 1] = rng:choice({ 2, 0.25, -7, 1000 })
    return list
end

local function outcome(fn, list)
    local results = { pcall(fn, runtime.unpack(list)) }
    -- astype keeps a 0-d tensor, where a fused function gives a Lua value.
    for k, result in ipairs(results) do
        if tn.is_tensor(result) and result.ndim == 0 then
            results[k] = result:item()
        end
    end
    return results
end

describe("fusion of random expressions", function()
    it("gives the unfused bits, or fails where the unfused call does", function()
        local rng, compared = random(SEED), 0
        local pool = tn.tensor(rng:uniforms({ 18000 }, -9, 9))
        for i = 1, #pool, 11 do
            pool[i] = rng:choice(SPECIAL)
        end
        for _ = 1, 600 do
            local body = expression(rng, rng:integer(1, 4))
            body = rng:uniform() < 0.25 and body .. ", " .. expression(rng, 2) or body
            local fn = compile(body)
            local choices = rng:choice({ dtypes.computable, dtypes.real, dtypes.float })
            local list = arguments(rng, random_shape(rng, 1100), choices, pool)
            list[4] = rng:uniform() < 0.1 and tn.tensor(3, list[4].dtype) or list[4]
            local wanted, got = outcome(fn, list), outcome(tn.fuse(fn), list)
            assert(
                got[1] == wanted[1],
                ("%s\n%s\n%s"):format(body, tostring(got[2]), tostring(wanted[2]))
            )
            for k = 2, wanted[1] and #wanted or 0 do
                assert(got[k] == wanted[k] or got[k] ~= got[k] and wanted[k] ~= wanted[k], body)
                compared = compared + 1
            end
        end
        assert.is_true(compared > 300, compared)
    end)

    it("gives the unfused reductions", function()
        local rng = random(SEED)
        local names = words("sum mean min max argmin argmax any all count_nonzero var nansum std")
        local bodies = { "a * b + c - d", "tn.maximum(a, k) - c", "a:lt(b)", "a" }
        local pool = tn.tensor(rng:integers({ 41000 }, 0, 9))
        for _ = 1, 300 do
            local shape, name = random_shape(rng, 2500), rng:choice(names)
            local list = arguments(rng, shape, { "int32", "float64", "int16" }, pool)
            list[1], list[5] = list[1]:broadcast_to(shape), 2
            local axes = { "nil", rng:integer(1, #shape), -1, #shape > 1 and "{1, -1}" or 1 }
            local body = ("tn.%s(%s, %s, {keepdims = %s})"):format(
                name,
                rng:choice(bodies),
                rng:choice(axes),
                tostring(rng:uniform() < 0.3)
            )
            local fn = compile(body)
            local wanted, got = fn(runtime.unpack(list)), tn.fuse(fn)(runtime.unpack(list))
            local compare = tn.is_tensor(wanted) and expect.same or expect.values
            local ok, problem = pcall(compare, got, wanted, 1e-12)
            assert(ok, body .. " over " .. table.concat(shape, "x") .. ": " .. tostring(problem))
        end
    end)
end)

describe("a long fused reduction", function()
    local function total(a, b)
        return (a * b):sum(1)
    end

    it("is accurate, and the same on any number of threads", function()
        local ones = tn.ones(1, "float32"):broadcast_to({ 2 ^ 24 + 2 ^ 20 })
        assert.equal(2 ^ 24 + 2 ^ 20, tn.fuse(total)(ones, 1))
        local x, threads = tn.linspace(0, 1, 600000, "float32"):reshape(-1, 3), tn.info().threads
        local results = {}
        for count = 1, 2 do
            tn.configure({ threads = count })
            results[count] = tn.fuse(total)(x, x)
        end
        tn.configure({ threads = threads })
        assert.is_true(results[1] == results[2])
        expect.same(results[1], total(x, x), 1e-5)
    end)

    it("finds a position in a later chunk", function()
        local x = tn.zeros(400000, "int8")
        x[390001] = -1
        assert.equal(
            390000,
            tn.fuse(function(a)
                return a:abs():argmax({ base = 0 })
            end)(x)
        )
    end)

    it("treats nothing as the unfused one does", function()
        expect.tensor(tn.fuse(total)(tn.zeros({ 0, 2 }), 1), "float64", { 2 }, { 0, 0 })
        expect.raises(function()
            return tn.fuse(function(a)
                return (-a):max()
            end)(tn.zeros(0))
        end, "at least one element")
    end)
end)
