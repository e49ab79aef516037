-- Drives the real prompt in a terminal. `make test-terminal` runs it; it needs tmux and libedit.
local child = require("spec.support.child")
local support = require("spec.explore.support")

local folder

-- The server has a socket of its own, so nobody else's is touched.
local function tmux(arguments)
    local server = ("LC_ALL=C.UTF-8 TMUX_TMPDIR=%s tmux -u -L moontensor -f /dev/null "):format(
        folder
    )
    local output, status = child.shell(server .. arguments)
    assert(status == 0, output)
    return output
end

local function screen(flags)
    return (tmux("capture-pane -p -S - " .. (flags or "")):gsub("%s+$", ""))
end

-- Waits until the screen ends with `ending`. The limit only keeps a failure from hanging.
local function await(ending)
    for _ = 1, 400 do
        if screen():sub(-#ending) == ending then
            return
        end
        child.shell("sleep 0.05")
    end
    error(("the screen does not end with\n%s\nbut is\n%s"):format(ending, screen()), 2)
end

local function keys(names)
    tmux("send-keys " .. names)
end

local function write(text)
    keys("-l " .. child.quote(text))
end

local function enter(line, answer)
    write(line)
    keys("Enter")
    await(answer or line .. "\n>")
end

local function start(environment)
    local script =
        "trap : INT; env -u NO_COLOR %s MOONTENSOR_HISTORY=%s/history %s; echo status $?; sleep 600"
    script = script:format(environment or "", folder, support.command)
    tmux("new-session -d -x 100 -y 50 sh -c " .. child.quote(script))
    await("Ctrl-D to leave.\n>")
end

local function interrupt(work)
    enter('print("begun") ' .. work, "\nbegun")
    child.shell("sleep 0.3") -- for LuaJIT to compile the loop
    keys("C-c")
    await("\ninterrupted\n>")
end

describe("the prompt in a terminal", function()
    before_each(function()
        folder = child.shell("mktemp -d"):gsub("\n$", "")
    end)
    after_each(function()
        -- Only a prompt that leaves by itself saves its counts for `make coverage`.
        pcall(keys, "C-u C-d")
        child.shell("sleep 0.3")
        pcall(tmux, "kill-server")
        child.shell("rm -r " .. child.quote(folder))
    end)

    it("completes names, methods and properties, and lists the choices", function()
        start()
        enter("local matrix = tn.eye(3)")
        write("matr\t:resh\t(9).sha\t")
        keys("Enter")
        await("> matrix:reshape(9).shape\n(9)\n>")
        write("tn.plot.\t")
        await("bar  histogram  image  line  scatter\n> tn.plot.")
    end)

    it("completes paths in strings", function()
        local place = folder .. "/my data"
        child.shell("mkdir -p " .. child.quote(place .. "/older"))
        for _, name in ipairs({ "café.csv", "cafè.csv", 'say "a\\b"\27.csv', ".hidden" }) do
            local file = assert(io.open(place .. "/" .. name, "w"))
            file:write(#name, "\n")
            file:close()
        end
        start()
        write('tn.load_csv("' .. folder .. "/my\t\t")
        await('cafè.csv  café.csv  older/  say "a\\b"\\027.csv\n> tn.load_csv("' .. place .. "/")
        enter('s\t"):item()', "\n14\n>")
        enter("#'" .. place .. "/c\t' - " .. #place, "\n4\n>")
        enter('("' .. place .. '/.h\t"):match("[^/]*$")', "\n.hidden\n>")
        enter('"CONTRIB\t", "~/\t", "absent/\t"', "\nCONTRIBUTING.md ~/      absent/\n>")
    end)

    it("respells a line of NumPy", function()
        start()
        enter("local a = tn.eye(2)")
        enter("a[a > 0] **= 2", "\n  write:  a[a:gt(0)] = a[a:gt(0)] ^ 2\n>")
    end)

    it("edits lines, recalls them, and saves them for next time", function()
        start()
        enter('#"é" + 40', "\n42\n>")
        keys("Up BSpace 5 Enter")
        await('> #"é" + 45\n47\n>')
        keys("C-d")
        await("status 0")
        assert.truthy(child.shell("ls -l " .. folder .. "/history"):find("^%-rw%-%-%-%-%-%-%-"))
        start()
        keys("Up Up Enter")
        await('> #"é" + 40\n42\n>')
    end)

    for name, environment in pairs({ libedit = "", ["plain input"] = "MOONTENSOR_LIBEDIT=none" }) do
        it("takes several lines, and recovers from errors and Ctrl-C, with " .. name, function()
            start(environment)
            enter("local function double(x)", "\n>>")
            enter("return 2 * x end")
            enter("tn.ones(3):reshape(2)", "as (2)\n>")
            enter("if true then", "then\n>>")
            write("never")
            await(">> never")
            keys("C-c")
            await("\n>")
            enter("double(21)", "\n42\n>")
            keys("C-d")
            await("status 0")
        end)
    end

    it("stops a long operation and endless loops, and keeps the variables", function()
        start()
        enter("local kept, n = tn.ones(7), 0")
        interrupt("tn.ones(1):broadcast_to{2^44}:std()")
        interrupt("while true do end")
        interrupt("local t = tn.ones(2) repeat n = n + t:get(1) until n < 0")
        interrupt("local function spin() return spin() end spin()")
        interrupt("coroutine.wrap(function() while true do end end)()")
        enter("kept:sum(), n > 0", "\n7       true\n>")
    end)

    it("needs a second Ctrl-C for a loop that swallows errors", function()
        start()
        enter('while true do pcall(function() print("again") while true do end end) end', "\nagain")
        keys("C-c")
        await("again")
        child.shell("sleep 0.3")
        keys("C-c")
        await("\ninterrupted\n>")
    end)

    it("outlives a burst of Ctrl-C at the prompt", function()
        start()
        enter("local kept = 5")
        for _ = 1, 20 do
            keys("C-c")
        end
        child.shell("sleep 0.3")
        enter("kept", "\n5\n>")
    end)

    it("ends after three presses that go unnoticed", function()
        start()
        enter('print("begun") string.find(("a"):rep(5000), ".-.-.-.-b")', "\nbegun")
        for _ = 1, 3 do
            child.shell("sleep 0.3")
            keys("C-c")
        end
        await("status 130")
    end)

    it("keeps only the last 1,000 lines of a history that has grown long", function()
        child.shell("seq 5000 > " .. folder .. "/history")
        start()
        enter("1 + 1", "\n2\n>")
        keys("Up Up Enter")
        await("> 5000\n5000\n>")
        assert.equal("4001\n", (child.shell("head -1 " .. folder .. "/history")))
    end)

    it("explains a name after ?", function()
        start()
        enter("?describe", "  tn.describe{1, 3, 0/0}.mean\n  --> 2\n>")
        assert.truthy(screen():find("tn.describe(x: Array", 1, true))
    end)

    it("plots in exact colours where the terminal has them", function()
        start("TERM=xterm COLORTERM=truecolor")
        enter('tn.plot.image(tn.tensor({{{10, 20, 30}}}, "uint8")) print("drawn")', "drawn\n>")
        assert.truthy(screen("-e"):find("8;2;10;20;30", 1, true))
    end)

    for environment, has_colour in pairs({ ["TERM=xterm"] = true, ["NO_COLOR=1"] = false }) do
        it(
            (has_colour and "plots in colour with " or "plots plainly with ") .. environment,
            function()
                start(environment)
                enter("tn.plot.image(tn.eye(2))", " 1\n>")
                assert.equal(has_colour, screen("-e"):find("\27[38;", 1, true) ~= nil)
            end
        )
    end
end)
