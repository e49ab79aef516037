-- generate(themes, rng) writes a random function to differentiate, one statement a line. Its
-- globals are those of compare.lua.
--
-- A form is Lua with holes, each a letter in angle brackets that names a list below. Every matrix
-- is 4 by 4 and every vector 4 long, so that any filling is a valid program.
local HOLES = {}

-- Variables: m for matrices, s for scalars, and c for buffers from outside.
HOLES.m = { "m1", "m2", "m3" }
HOLES.s = { "s1", "s2" }
HOLES.w = { "<m>", "<m>", "<m>", "c1", "c2" }
HOLES.i = { "1", "2", "3", "4", "-1" }
HOLES.o = { "+", "-", "*", "*" }
HOLES.u = { "add_", "sub_", "mul_", "copy_" }
HOLES.f = { "sin", "cos", "tanh", "negative", "copy", "atan" }

-- Views that may be written to: of a matrix, of a vector, and of 3 by 3 elements.
HOLES.W = { "<w>", "<w>", "<w>", "<w>.T", "<w>:flip(1)", "<w>:flip()", "<w>:alias()" }
HOLES.V = {
    "<W>[<i>]",
    "<W>[{ {}, <i> }]",
    "tn.linalg.diagonal(<W>)",
    "<W>:flatten():slice(1, 2, 11, 3)",
}
HOLES.B =
    { "<W>[{ { 1, 3 }, { 2, 4 } }]", "<W>[{ { 2, 4 }, { 1, 3 } }]", "<W>[{ { 1, 3 }, { 1, 3 } }]" }

HOLES.K = { "mask", "mask.T", "<M>:gt(<n>)", "mask[<i>]" }

-- Values: a matrix, a vector, a scalar, and any of them. The first three of each have no holes of
-- these kinds, and end the recursion.
HOLES.M = {
    "<W>",
    "<W>",
    "p.a",
    "p.a.T",
    "p.tied",
    "frozen",
    "(<M> <o> <A>)",
    "(<A> <o> <M>)",
    "(<M> / (2 + tn.sin(<A>)))",
    "tn.<f>(<M>)",
    "tn.sin(<M>:matmul(<M>))",
    "<v>:broadcast_to({ 4, 4 })",
    "<M>:flatten():slice(1, 3, 9):sliding_window(4, 1)",
    "tn.where(<K>, <M>, <A>)",
    "tn.maximum(<M>, <n>)",
    "<M>:take(rows, 1)",
    "<M>[rows]",
    "<M>.T:reshape({ 2, 8 }):reshape({ 4, 4 })",
    "<M>:contiguous()",
    "tn.asarray(<M>, 'float64')",
    "tn.frozen(<M>)",
    "tn.einsum('ij,kk->ji', <M>, <M>)",
    "tn.linalg.solve(tn.sin(<M>) + 6 * tn.eye(4), <M>)",
    "<M>:roll(1, 2)",
    "<M>:tril()",
    "<M>:sort()",
    "<M>:cumulative_sum(1)",
    "tn.stack({ <v>, <v>, <v>, <v> })",
    "tn.concat({ <M>[{ { 1, 1 } }], <M>[{ { 2, 4 } }] })",
    "tn.linalg.outer(<v>, <v>)",
    "tn.full({ 4, 4 }, <S> * 1.0)",
    "custom(<M>, <M>)",
}
HOLES.v = {
    "<V>",
    "<V>",
    "p.b[1]",
    "<M>:sum(1)",
    "<M>:mean(2)",
    "<M>:max(1)",
    "(<v> <o> <S>)",
    "tn.<f>(<v>)",
    "tn.sin(<M>:matmul(<v>))",
    "tn.tensor({ <S>, <n>, <S>, <S> }, 'float64')",
    "<M>[{ rows, rows }]",
    "tn.polyval(<v>, tn.sin(<v>))",
    "tn.convolve(<v>, <v>, 'same')",
    "<M>:median(1)",
}
HOLES.S = {
    "<s>",
    "p.k",
    "<n>",
    "<M>:mean()",
    "<v>[<i>]",
    "<M>[{ <i>, <i> }]",
    "tn.sin(<v>:dot(<v>))",
    "(<S> <o> <S>)",
    "tn.cos(<S>)",
    "tn.asarray(<S>, 'float64'):sum()",
}
HOLES.A = { "<M>", "<v>", "<S>", "<M>" }

local RECURSIVE, DEEPEST = { M = true, v = true, S = true }, 3

-- A "|" parts the lines of a statement, and a line of "..." stands for further statements.
local FRESH = "    local m1, m2, m3, s1, s2 = m1, m2, m3, s1, s2|...|"
local THEMES = {}

THEMES.values = {
    "<m> = <M>:copy()",
    "<m> = tn.<f>(<M> <o> <A>)",
    "<m> = <M> <o> <A>",
    "<m> = <W>",
    "<m> = tn.zeros({ 4, 4 })",
    "<s> = <S>",
}

THEMES.writes = {
    "<W>:<u>(<A>)",
    "<W>:<u>(<A>, { where = <K> })",
    "<V>:<u>(<v>)",
    "<B>:<u>(<B>)",
    "<W>:sin_()",
    "<W>:tanh_():exp_():div_(<W>:cos() + 2)",
    "<W>:clip_(-<n>, <n>)",
    "<V>:slice(1, 2, 2):squeeze():<u>(<S>)",
    "<W>[{ { 3, 2 } }]:<u>(<v>)",
    "<W>:put_(rows, <v>)",
    "<W>[{ rows, rows }] = <v>",
    "<W>[{ {}, rows }] = <A>",
    "<V>:fill_(<S>)",
    "<W>:fill_(<S>, { where = <K> })",
    "<w>[<i>] = <v>",
    "<w>[{ <i>, <i> }] = <S>",
    "<w>[<i>][<i>] = <S>",
    "<w>:set(<i>, <i>, <S>)",
    "<w>[mask] = <S>",
    "<w>[mask] = tn.sin(<M>[mask])",
    "<w>[rows] = <M>",
    "<w>[<i>] = { <S>, <n>, <S>, <n> }",
    "<W>:index_add_(rows, <M>)",
    "tn.mul(<M>, <A>, <W>)",
    "tn.add(<A>, <A>, { out = <W>, where = <K> })",
    "tn.sin(<M>, { out = <W> })",
    "tn.matmul(tn.sin(<M>), <M>, <W>)",
    "tn.sum(<M>, 1, { out = <V> })",
    -- None of these has a traced operand, and each spoils what a step may have saved.
    "<w>:fill_(<n>)",
    "<w>[{ <i>, <i> }] = <n>",
    "<w>:set(<i>, <i>, <n>)",
    "c1:copy_(frozen)",
    "mask:logical_not_()",
    "mask[<i>] = true",
    "rows[<i>] = <i>",
    "rows:copy_(rows:flip())",
}

THEMES.control = {
    "if tn.gt(<S>, <n>) then|...|end",
    "if tn.stop_gradient(<S>) < <n> then|...|end",
    "for _ = 1, 2 do|...|end",
    "for _, row in <W>:rows() do|    row:<u>(<v>)|end",
    "<m> = tn.scope(function()|" .. FRESH .. "    return <M> <o> <A>|end)",
    "<s> = tn.scope(function()|" .. FRESH .. "    return <S>|end)",
    "pcall(tn.scope, function()|" .. FRESH .. "    error('stop')|end)",
    "pcall(<w>.add_, <w>, <B>)",
    "coroutine.wrap(function(f) tn.scope(f) end)(function()|" .. FRESH .. "    <W>:<u>(<A>)|end)",
    "do|    local t = <M> <o> <A>|    <m> = tn.<f>(t) * t|    t:free()|end",
    "do|    local t = frozen * <n>|    <m> = t * <M>|    t:free()|    tn.ones({ 4, 4 })|end",
    "do|    local t = <M> <o> <A>|...|    <m> = t * t.T|    t:free()|end",
}

THEMES.fusion = {
    "<m> = tn.fuse(function()|" .. FRESH .. "    return <M> <o> <A>|end)()",
    "<s> = tn.fuse(function()|" .. FRESH .. "    return <S>|end)()",
    "tn.fuse(function(x)|    return tn.sin(x) <o> <A>|end)(<M>, { out = <W> })",
    "tn.fuse(function(x)|    return x <o> <A>|end)(<M>, { out = <W>, where = <K> })",
}

THEMES.nesting = {
    "<m> = tn.grad(function(x)|" .. FRESH .. "    return tn.sin(x * <M> + <A>):sum()|end)(<M>)",
    "<m> = tn.grad(function(x)|    local m1, m2, m3, s1, s2 = x * 1, m2, m3, s1, s2|...|"
        .. "    return tn.sin(m1 * <M>):sum()|end)(<M>)",
    "<s> = tn.grad(function(s1)|    local m1, m2, m3, s2 = m1, m2, m3, s2|...|"
        .. "    return tn.sin(s1 * <M>):mean()|end)(<S>)",
    "<s>, <m> = tn.value_and_grad(function(x)|"
        .. FRESH
        .. "    return tn.sin(x * <M>):mean()|end)(<M>)",
}

-- `imported` is c2 again, by way of DLPack, and `bits` is c1 as integers.
THEMES.foreign = {
    "<m> = <M> * imported",
    "<m> = <M> * exclusive",
    "imported:fill_(<n>)",
    "imported[{ <i>, <i> }] = <n>",
    "imported:<u>(<A>)",
    "exclusive:fill_(<n>)",
    "exclusive:<u>(<A>)",
    "tn.from_dlpack(c1:to_dlpack()):fill_(<n>)",
    "bits:fill_(0)",
    "bits[{ <i>, <i> }] = 0",
    "<m> = <M> * bits:view('float64')",
    "<m> = <M> * tn.map(c1, math.sin)",
}

local function filled(form, rng, depth)
    return (
        form:gsub("<(%a)>", function(hole)
            local forms = HOLES[hole]
            if hole == "n" then
                return ("%.3f"):format(rng:uniform(0.1, 0.9))
            end
            local is_last = RECURSIVE[hole] and rng:integer(0, DEEPEST) <= depth
            local chosen = forms[rng:integer(1, is_last and 3 or #forms)]
            return filled(chosen, rng, depth + (RECURSIVE[hole] and 1 or 0))
        end)
    )
end

local function add_statements(lines, themes, rng, count, indent)
    for _ = 1, count do
        local form = rng:choice(THEMES[#indent > 8 and "writes" or rng:choice(themes)])
        for line in form:gmatch("[^|]+") do
            if line == "..." then
                add_statements(lines, themes, rng, rng:integer(0, 2), indent .. "    ")
            else
                lines[#lines + 1] = indent .. filled(line, rng, 0)
            end
        end
    end
end

return function(themes, rng)
    local lines = {
        rng:choice({ "threshold(1)", "threshold(1)", "threshold(1000)" }),
        rng:choice({ "inside = tn.fuse", "around = tn.fuse", "inside = nil", "inside = nil" }),
        "function loss(p)",
        "    local m1, m2, m3, s1, s2 = p.a:copy(), p.a * p.b[1], frozen:copy(), p.k, 0.5",
    }
    add_statements(lines, themes, rng, rng:integer(1, 8), "    ")
    lines[#lines + 1] = "    local total = s1 + s2 / 2"
    for k, name in ipairs({ "m1", "m2", "m3", "c1", "c2" }) do
        local line = ("    total = total + (%s * weights[%d]):sum()"):format(name, k)
        lines[#lines + 1] = rng:integer(1, 4) > 1 and line or nil
    end
    lines[#lines + 1] = "    return total"
    lines[#lines + 1] = "end"
    return lines
end
