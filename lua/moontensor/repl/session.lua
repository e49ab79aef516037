-- The variables of one sitting at the prompt, and the running of what is typed there.
local core = require("moontensor.core")
local rewrite = require("moontensor.repl.rewrite")
local show = require("moontensor.repl.show")

local globals, find, match, setfenv = _G, string.find, string.match, rawget(_G, "setfenv")
local rawset, select = rawset, select
---@type function
local load = rawget(_G, "loadstring") or load

local CHUNK_NAME = "=stdin"

-- On LuaJIT, what a rewritten loop needs to notice Ctrl-C.
local ctrl_c, fill, scratch
if rawget(globals, "jit") and pcall(require, "ffi") then
    local ffi = require("ffi")
    ctrl_c = ffi.cast("const int *", core.internal.interrupt_flag())
    fill, scratch = ffi.fill, ffi.new("char[1]")
end

---@class moontensor.Session
---@field variables table the environment: the session's locals, and through it the globals
---@field locals table assigning to a field declares a local
---@field misspelt? string True or False, if the last line read it and found nothing
local Session = {}
Session.__index = Session

---@return moontensor.Session
function Session.new()
    local is_local = {} -- a local that holds nil still hides the global
    local session = setmetatable({}, Session)
    local variables = setmetatable({}, {
        __index = function(_, name)
            if not is_local[name] then
                local value = globals[name]
                if value == nil and (name == "True" or name == "False") then
                    session.misspelt = name
                end
                return value
            end
        end,
        __newindex = function(variables, name, value)
            if is_local[name] then
                rawset(variables, name, value)
            else
                globals[name] = value
            end
        end,
    })
    local locals = setmetatable({}, {
        __newindex = function(_, name, value)
            is_local[name] = true
            rawset(variables, name, value)
        end,
    })
    session.variables, session.locals = variables, locals
    return session
end

---@param message string
---@param source string
---@return boolean
local function wants_more(message, source)
    return find(message, "<eof>'?$") ~= nil
        and (not find(message, "unfinished string") or find(source, "\\z?$") ~= nil)
end

---Lua takes the "[[" of a[[0, 2], :] for the start of a long string, and would wait for its end.
---@param source string
---@return boolean
function Session:calls_tensor(source)
    local path = match(source, "^[^[\"']-([%a_][%w_.]*)%[%[")
    return path ~= nil
        and core.module.is_tensor(require("moontensor.repl.complete").look_up(self.variables, path))
end

---@param source string valid Lua
---@return function? chunk
---@return string? message if the rewriting took it past one of Lua's limits
function Session:bind(source)
    local wrapped = "local __locals, __ctrl_c, __fill, __scratch = ...; return function(...) "
        .. rewrite(source, ctrl_c ~= nil)
        .. "\nend"
    local maker, message
    if setfenv then
        maker, message = load(wrapped, CHUNK_NAME)
        maker = maker and setfenv(maker, self.variables)
    else
        maker, message = load(wrapped, CHUNK_NAME, "t", self.variables)
    end
    return maker and maker(self.locals, ctrl_c, fill, scratch), message
end

---Compiles an expression, statements, or "?name".
---@param source string
---@return function? chunk
---@return string? message nil if the source is merely unfinished
function Session:compile(source)
    local topic = match(source, "^%s*%?%s*(.-)%s*$") or match(source, "^%s*([%w_.:]+)%?%s*$")
    if topic then
        return function()
            local value = require("moontensor.repl.complete").look_up(self.variables, topic)
            local pages = require("moontensor.help.pages")
            return pages.show(pages.find(value) and value or topic ~= "" and topic or nil)
        end
    end
    local expression = "return " .. (match(source, "^=(.*)") or source)
    local is_expression, expression_message = load(expression, CHUNK_NAME)
    if is_expression then
        return self:bind(expression)
    end
    local is_statement, message = load(source, CHUNK_NAME)
    if is_statement then
        return self:bind(source)
    end
    local is_unfinished = wants_more(message, source) or wants_more(expression_message, source)
    return nil, (not is_unfinished or self:calls_tensor(source)) and message or nil
end

---What to say after a line that was typed as for NumPy.
---@param source string
---@param message? string its error, if it failed
---@return string?
function Session:hint(source, message)
    local name = self.misspelt
    self.misspelt = nil
    return message and require("moontensor.repl.numpy.hint")(source, message, self.variables)
        or name and ("  %s is nil in Lua; write %s"):format(name, name:lower())
end

---Keeps the first of a chunk's results as `_`.
---@param ... any
---@return string? text nil if there are none
function Session:accept(...)
    if select("#", ...) == 0 then
        return nil
    end
    self.locals._ = ...
    return show.values(...)
end

return Session
