-- What a save does to the file that was there.
local tn = require("moontensor")
local child = require("spec.support.child")
local expect = require("spec.support.expect")
local support = require("spec.files.support")

describe("a file that is saved #posix", function()
    local folder = support.folder_for_each_test()

    -- Runs `call` on a file that holds `old`, in a process whose disk has room for 500 bytes.
    local function on_failing_disk(call, name, old, environment)
        local preload = os.getenv("MOONTENSOR_TEST_NATIVE") .. "/failing_disk.so"
        environment = environment or {}
        environment.LD_PRELOAD = (os.getenv("LD_PRELOAD") or "") .. " " .. preload
        environment.FAILING_DISK_ROOM = "500"
        local source = [[local tn = require("moontensor")
            local path, x = %q, tn.arange(1000)
            print(pcall(function() return %s end))]]
        return child.run(source:format(folder(name, old), call), environment)
    end

    it("stays whole when the disk is full, which the error says", function()
        for name, call in pairs({
            ["x.npy"] = "tn.save(path, x)",
            ["x.npz"] = "tn.save(path, { x = x })",
            ["x.safetensors"] = "tn.save(path, { x = x })",
            ["x.csv"] = "tn.save(path, x)",
            ["x.txt"] = "tn.save_csv(path, x)",
            ["line.svg"] = "tn.plot.line(x, { file = path })",
            ["scatter.svg"] = "tn.plot.scatter(x, { file = path })",
            ["histogram.svg"] = "tn.plot.histogram(x, { file = path })",
            ["image.svg"] = "tn.plot.image(x:reshape(25, 40), { file = path })",
        }) do
            local output = on_failing_disk(call, name, "old")
            assert.matches(name .. '": cannot write: the disk is full', output, 1, true)
            assert.equal("old", support.read(folder(name)))
            assert.equal(name .. "\n", folder.list())
            os.remove(folder(name))
        end
    end)

    it("stays whole when the process dies", function()
        local _, status =
            on_failing_disk("tn.save(path, x)", "x.npy", "old", { FAILING_DISK_KILLS = "1" })
        assert.equal(99, status)
        assert.equal("old", support.read(folder("x.npy")))
    end)

    describe("as the prompt's history", function()
        local history = require("moontensor.repl.history")

        it("stays whole when there is no room to shorten it", function()
            local old, call =
                ("1 + 1\n"):rep(2000), '#require("moontensor.repl.history").load(path)'
            assert.equal("true\t1000\n", (on_failing_disk(call, "history", old)))
            assert(support.read(folder("history")) == old)
            assert.equal("history\n", folder.list())
            history.load(folder("history"))
            assert(support.read(folder("history")) == ("1 + 1\n"):rep(1000))
        end)

        it("joins no line to one that was cut short", function()
            history.append(folder("history", "a = 1\nb = "), "c = 3")
            history.append(folder("history"), "d = 4")
            assert.equal("a = 1\nb = \nc = 3\nd = 4\n", support.read(folder("history")))
            history.append(folder("new"), "a = 1")
            assert.equal("a = 1\n", support.read(folder("new")))
        end)
    end)

    it("keeps its permissions, and the links to it", function()
        support.shell("chmod 640", folder("x.npy", "old"))
        support.shell("ln -s x.npy", folder("link.npy"))
        tn.save(folder("link.npy"), 7)
        assert.equal(7, tn.load(folder("x.npy")):item())
        assert.matches("^%-rw%-r%-%-%-%-%-", support.shell("ls -l", folder("x.npy")))
    end)

    describe("through the name of an open descriptor", function()
        local function run(path, redirection)
            local source = [[io.write("before\n")
                local ok, message = pcall(require("moontensor").save_csv, %q, { 1.5, 2.5 })
                io.write(ok and "after" or message, "\n")]]
            local command = "%s -e %s " .. redirection
            local lua, log = os.getenv("MOONTENSOR_TEST_LUA"), child.quote(folder("log", "old\n"))
            local output = child.shell(command:format(lua, child.quote(source:format(path)), log))
            return support.read(folder("log")), output
        end

        it("is written at that descriptor's position, in order with what is printed", function()
            support.shell("ln -s /dev/stdout", folder("link"))
            support.shell("ln -s /dev/fd", folder("descriptors"))
            for _, path in ipairs({
                "/dev/stdout",
                "/dev/fd/1",
                "/proc/self/fd/1",
                "/proc/thread-self/fd/1",
                "/dev//fd/../fd/1",
                folder("link"),
                folder("descriptors/1"),
            }) do
                assert.equal("old\nbefore\n1.5\n2.5\nafter\n", (run(path, ">> %s")), path)
                assert.equal("before\n1.5\n2.5\nafter\n", (run(path, "> %s")), path)
            end
            assert.equal("old\n1.5\n2.5\n", (run("/dev/stderr", "2>> %s")))
            assert.equal("old\n1.5\n2.5\n", (run("/dev/fd/7", "7>> %s")))
            assert.equal("descriptors\nlink\nlog\n", folder.list())
        end)

        it("is left alone if the descriptor is not ours to write", function()
            support.shell("ln -s /dev/stdin", folder("input"))
            for _, case in ipairs({
                { folder("input"), "< %s", "not open for writing" },
                { "/dev/fd/7", "7>&- 8>> %s", "not open for writing" },
                { "/dev/stdout", "8>> %s", "not a regular file" },
            }) do
                local log, output = run(case[1], case[2])
                assert.equal("old\n", log)
                assert.matches(case[3], output, 1, true)
            end
            local command =
                [[exec 7>> %s; %s -e "require('moontensor').save_csv('/proc/$$/fd/7', {1})"; :]]
            command = command:format(child.quote(folder("log")), os.getenv("MOONTENSOR_TEST_LUA"))
            assert.matches("another process", (child.shell("sh -c " .. child.quote(command))))
            assert.equal("old\n", support.read(folder("log")))
        end)

        it("is not mistaken for a file whose name is a number", function()
            tn.save_csv(folder("1", "old\n"), { 2.5 })
            expect.values(tn.load_csv(folder("1")), { { 2.5 } })
        end)
    end)
end)
