-- Keeps LuaJIT from compiling the tests' own loops over `next` and `pairs`, which it can get wrong
-- (see src/binding/functions/iteration.c). A test could otherwise fail, or skip a check, by chance.
local jit = rawget(_G, "jit")
if not jit then
    return
end

local raw_next, raw_pairs = next, pairs

local function steady_next(holder, key)
    return raw_next(holder, key)
end
jit.off(steady_next)

_G.next = steady_next
function _G.pairs(holder)
    local step, state, first = raw_pairs(holder)
    return step == raw_next and steady_next or step, state, first
end
