-- What every error must look like, and how to undo what a call does outside its arguments.
local peer = require("dlpack_peer")
local tn = require("moontensor")
local values = require("spec.hunt.values")

local manners = {}

-- The callbacks of the hostile values, the workloads and the examples may raise what they like.
local IN_CALLBACKS = { "refused by the callback", "workloads%.lua:%d+: ", '%[string "local tn = ' }

local RAW_ERRORS = {
    "attempt to %a+",
    "bad argument",
    "has no member named",
    "stack overflow",
    "table overflow",
    "too many results",
    "no integer representation",
    "'for' %a+",
    "table index is",
    "invalid value",
    "invalid order function",
    -- A position in a part, embedded or not. The checkout may be a folder of that name too.
    "moontensor[%w._]*:%d+:",
    "lua/moontensor/[%w/_]+%.lua:%d+:",
}

local function holds_any(message, patterns)
    for _, pattern in ipairs(patterns) do
        if message:find(pattern) then
            return true
        end
    end
    return false
end

-- Returns what is wrong with the error that a target raised, or nil.
function manners.fault(target, message)
    if type(message) ~= "string" then
        return "raised a " .. type(message)
    elseif holds_any(message, IN_CALLBACKS) then
        return nil
    elseif holds_any(message, RAW_ERRORS) then
        return "raw error: " .. message
    end
    local name = message:gsub("^[^\n]-spec/[%w/_]+%.lua:%d+: ", ""):match("^([%w_.]+): %S")
    -- An operator or a property speaks under a name of its own choosing, and an alias as its twin.
    local is_named = name == target.name:gsub("^%a+:", "")
        or name and (" " .. (target.other_names or "") .. " "):find(" " .. name .. " ", 1, true)
        or name and (target.name:find(":__") or rawget(tn, name) == target.run)
    -- The example's callback ends in a tail call of sum, whose error has no position to know it by.
    local is_from_callback = target.name == "Tensor:borrow" and name == "sum"
    if not is_named and not is_from_callback then
        return "unnamed error: " .. message
    end
end

local settings, print_options = tn.configure(), tn.print_options()

function manners.tidy(target, ok, result)
    if ok and target.name == "send" then
        tn.discard(result)
    elseif ok and target.name == "Capsule:release" then
        peer.delete(result)
    elseif ok and (target.name == "ffi:to_managed" or target.name == "ffi:to_legacy") then
        require("moontensor.ffi")[target.name:gsub("^ffi:to", "from")](result):free()
    elseif target.name == "configure" then
        tn.configure(settings)
    elseif target.name == "print_options" then
        tn.print_options(print_options)
    end
end

-- Fingerprints of all that a call did, and of its results alone.
function manners.outcome(arguments, ...)
    local results = values.fingerprint({ ... })
    return values.fingerprint(arguments) .. results, results
end

-- A function may return the tensor that it was given, and printing says when it has none.
function manners.admits_loss(results)
    return results:find("invalid", 1, true)
        or results:find("<freed", 1, true)
        or results:find(", consumed)", 1, true)
end

local function rehearse(target, call)
    local arguments = values.clone(call)
    local function finish(ok, ...)
        manners.tidy(target, ok, ...)
        if ok then
            return manners.outcome(arguments, ...)
        end
    end
    return finish(pcall(target.run, values.unpack(arguments)))
end

function manners.succeeds(target, call)
    return rehearse(target, call) ~= nil
end

-- The outcome of a good call, or nothing if it is not always the same.
function manners.repeatable_outcome(target, call)
    local is_arbitrary = target.name == "memory" or target.name:find("^empty")
    if not is_arbitrary and rehearse(target, call) == rehearse(target, call) then
        return rehearse(target, call)
    end
end

return manners
