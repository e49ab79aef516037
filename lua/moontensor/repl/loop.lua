-- The prompt.
local Session = require("moontensor.repl.session")
local core = require("moontensor.core")
local guard = require("moontensor.repl.guard")
local open_input = require("moontensor.repl.input")

local error, internal, stderr, stdout = error, core.internal, io.stderr, io.stdout

---Reads lines until they make a chunk or a syntax error.
---@param session moontensor.Session
---@param read fun(prompt: string): string?
---@return function? action nil at the end of input
---@return string? source
local function read_action(session, read)
    local source
    while true do
        local line
        if
            internal.call_interruptibly(function()
                line = read(source and ">> " or "> ")
            end)
        then
            stdout:write("\n")
            source = nil
        elseif not line then
            stdout:write("\n")
            return source
                and function()
                    error("stdin: the input ends in the middle of a statement", 0)
                end
        else
            source = source and source .. "\n" .. line or line
            local chunk, message = session:compile(source)
            if chunk or message then
                return chunk or function()
                    error(message, 0)
                end,
                    source
            end
        end
    end
end

---Has tensors print to the terminal's width, until the person sets another.
---@return function
local function width_follower()
    local followed = 80
    return function()
        local _, _, width = internal.terminal()
        if width > 0 and core.module.print_options().width == followed then
            core.module.print_options({ width = width })
            followed = width
        end
    end
end

---Lets Ctrl-C reach the coroutines that are made from now on.
local function watch_coroutines()
    for _, name in ipairs({ "create", "wrap" }) do
        local make = coroutine[name]
        rawset(coroutine, name, function(body)
            if type(body) ~= "function" then
                return make(body)
            end
            return make(function(...)
                internal.watch_coroutine()
                return body(...)
            end)
        end)
    end
end

return function()
    if not rawget(_G, "jit") then
        watch_coroutines()
    end
    local session, follow_width = Session.new(), width_follower()
    local read = open_input(session.variables)
    for chunk, source in
        function()
            return read_action(session, read)
        end
    do
        local _, report = guard(function()
            follow_width()
            local shown = session:accept(chunk())
            if shown then
                stdout:write(shown, "\n")
            end
        end, "")
        guard(function()
            local hint = source and session:hint(source, report)
            stderr:write(hint and hint .. "\n" or "")
        end, "")
    end
end
