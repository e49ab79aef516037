-- Turns traced nodes into the code that internal.run_fused reads: see src/binding/fuse/fuse.c.
local core = require("moontensor.core")
local check = require("moontensor.support.check")
local operator_for = require("moontensor.fuse.operators")

local ipairs, select = ipairs, select
local apply, astype = core.internal.apply, core.module.astype

local CAST = 255
local MAX_INPUTS = 5
local MAX_DEPTH = 512

---@class moontensor.Program
---@field code integer[]
---@field values any[] the constants, and false in the slots that each call fills
---@field changing integer[] those slots
---@field mask integer the slot of the mask
---@field plain fun(values: any[])[] each computes one slot from earlier ones
---@field spare any[]? a copy of `values` that no call is using

---Steps are numbered from -1 down until the number of values is known.
---@class moontensor.Encoder
---@field program moontensor.Program
---@field steps integer[][]
---@field sources table<moontensor.Node, integer>

---@param program moontensor.Program
---@param value any
---@return integer slot 0 for nil
local function add_constant(program, value)
    if value == nil then
        return 0
    end
    program.values[#program.values + 1] = value
    return #program.values
end

---@param program moontensor.Program
---@return integer slot
local function add_changing(program)
    local slot = add_constant(program, false)
    program.changing[#program.changing + 1] = slot
    return slot
end

---@param node moontensor.Node
---@param slot integer
---@param from integer[] the slots of its inputs
---@return fun(values: any[])
local function evaluator(node, slot, from)
    local name, variant, options = node.name, node.variant, node.options
    local a, b, c, d, e = from[1], from[2], from[3], from[4], from[5]
    if node.kind == "cast" then
        return function(values)
            values[slot] = astype(values[a], values[b], options)
        end
    end
    return function(values)
        local x, y = values[a], values[b]
        local operator = operator_for(name --[[@as string]], x, y)
        if operator then
            values[slot] = operator(x, y)
        else
            values[slot] = apply(x, y, values[c], values[d], values[e], variant)
        end
    end
end

local source_of

---@param encoder moontensor.Encoder
---@param node moontensor.Node
---@param depth integer
---@param keeps_tables boolean? because an output may change the dtype that they take
---@return integer[]
local function sources_of_inputs(encoder, node, depth, keeps_tables)
    local sources = {}
    for k = 1, MAX_INPUTS do
        local input = node.inputs[k]
        if input and input.converted and not keeps_tables then
            sources[k] = add_constant(encoder.program, input.converted)
        else
            sources[k] = input and source_of(encoder, input, depth + 1) or 0
        end
    end
    return sources
end

---@param encoder moontensor.Encoder
---@param node moontensor.Node an operation or a cast
---@param depth integer
---@param output integer the one that it is written to, or 0
---@param keeps_tables boolean?
---@return integer source
local function add_step(encoder, node, depth, output, keeps_tables)
    local from = sources_of_inputs(encoder, node, depth, keeps_tables)
    if node.kind == "cast" then
        from[3] = node.options.saturate and 1 or 0
    end
    local operation = node.kind == "cast" and CAST or node.variant
    local steps = encoder.steps
    steps[#steps + 1] = { operation, output, from[1], from[2], from[3], from[4], from[5] }
    return -#steps
end

---@param encoder moontensor.Encoder
---@param node moontensor.Node
---@param depth integer
---@return integer source
function source_of(encoder, node, depth)
    local program, source = encoder.program, encoder.sources[node] or node.position
    if source then
        return source
    elseif depth > MAX_DEPTH then
        check.fail("fuse: the expression has too many operations; split it")
    elseif node.kind == "constant" then
        source = add_constant(program, node.value)
    elseif node.is_plain then
        local from = sources_of_inputs(encoder, node, depth)
        source = add_changing(program)
        program.plain[#program.plain + 1] = evaluator(node, source, from)
    else
        source = add_step(encoder, node, depth, 0)
    end
    encoder.sources[node] = source
    return source
end

---@param encoder moontensor.Encoder
---@param node moontensor.Node
---@param output integer
---@param out any
---@return integer[]
local function encode_result(encoder, node, output, out)
    if node.kind == "reduction" then
        local program, options = encoder.program, node.options or {}
        return {
            source_of(encoder, node.inputs[1], 1),
            node.variant + 1,
            add_constant(program, options.axis),
            add_constant(program, options.dtype),
            add_constant(program, options.correction or options.ddof),
            options.keepdims and 1 or 0,
            options.base or 1,
        }
    end
    -- An output of another dtype joins in the last operation's promotion, for this use only.
    local promotes = out
        and node.kind == "operation"
        and not node.is_plain
        and out.dtype ~= node.example.dtype
    local source = promotes and add_step(encoder, node, 1, output, true)
        or source_of(encoder, node, 1)
    return { source, 0, 0, 0, 0, 0, 0 }
end

---@param results moontensor.Node[]
---@param outs any[]
---@param outputs integer
---@param has_mask boolean
local function check_outputs(results, outs, outputs, has_mask)
    if outputs ~= 0 and outputs ~= #results then
        check.fail(
            "fuse: got %d surplus arguments or outputs, but the function has %d results",
            outputs,
            #results
        )
    elseif has_mask and outputs == 0 then
        check.fail("fuse: the option where needs out, which supplies the other elements")
    end
    for k = 1, outputs do
        if not core.module.is_tensor(outs[k]) then
            check.expected(outs[k], "fuse: out", "a tensor")
        end
    end
end

---@param results moontensor.Node[]
---@param arguments integer
---@param has_mask boolean
---@param ... any the outputs
---@return moontensor.Program
return function(results, arguments, has_mask, ...)
    local outs, outputs = { ... }, select("#", ...)
    check_outputs(results, outs, outputs, has_mask)
    local program = { code = {}, values = {}, changing = {}, plain = {}, mask = 0 }
    for _ = 1, arguments + outputs + 1 do
        program.mask = add_changing(program)
    end
    local encoder, endings = { program = program, steps = {}, sources = {} }, {}
    for k, node in ipairs(results) do
        endings[k] = encode_result(encoder, node, k, outs[k])
    end

    local values = #program.values
    local code =
        { arguments, outputs, values, has_mask and program.mask or 0, #encoder.steps, #results }
    for _, rows in ipairs({ encoder.steps, endings }) do
        for _, row in ipairs(rows) do
            for _, word in ipairs(row) do
                code[#code + 1] = word < 0 and values - word or word
            end
        end
    end
    program.code = code
    return program
end
