-- How moontensor.python finds, starts and leaves Python. Each spec needs a process of its own.
if not require("spec.support.runtime").is_luajit then
    return
end

local child = require("spec.support.child")
local scratch = require("spec.support.scratch")

local PYTHON = assert(os.getenv("MOONTENSOR_PYTHON"), "run `make test-peers`")
local PREFIX = PYTHON:match("^(.*)/bin/")
local PEERS_FIRST = { PATH = PREFIX .. "/bin:" .. os.getenv("PATH") }

local REQUIRE = 'local py = require("moontensor.python") '
local START = REQUIRE .. 'py.start({ executable = os.getenv("MOONTENSOR_PYTHON") }) '

local function write(path, text)
    local file = assert(io.open(path, "w"))
    file:write(text)
    file:close()
end

local function read(path)
    local file = assert(io.open(path))
    local text = file:read("*a")
    file:close()
    return text
end

describe("starting Python", function()
    local folder
    before_each(function()
        folder = scratch.make()
    end)
    after_each(function()
        scratch.remove(folder)
    end)

    local function shell(command)
        local output, status = child.shell("cd " .. child.quote(folder) .. " && " .. command)
        assert(status == 0, output)
    end

    local function make_venv()
        shell(child.quote(PYTHON) .. " -m venv --without-pip venv")
        return folder .. "/venv"
    end

    -- The peers' Python under another prefix, whose `lib` can be added to.
    local function install_as(name)
        local steps = "mkdir -p $to/bin $to/lib && cp $from/bin/python $to/bin "
            .. "&& ln -s $from/lib/* $to/lib"
        shell(("from=%s to=%s && %s"):format(child.quote(PREFIX), name, steps))
        return folder .. "/" .. name
    end

    it("takes python3 from PATH by default, and flushes what it prints", function()
        local source = REQUIRE .. 'py.exec("import numpy; print(numpy.ones(2))") io.write("Lua")'
        assert.equal("[1. 1.]\nLua", child.output(source, PEERS_FIRST))
    end)

    it("is not taken over by a virtual environment on PATH, and can use one", function()
        local venv, source = make_venv(), START .. 'io.write(py.import("sys").prefix)'
        assert.equal(PREFIX, child.output(source, { PATH = venv .. "/bin:" .. os.getenv("PATH") }))
        assert.equal(venv, child.output(source, { MOONTENSOR_PYTHON = venv .. "/bin/python" }))
    end)

    it("refuses another environment once one runs, and goes on with the first", function()
        local source = [[
            py.start({ executable = os.getenv("MOONTENSOR_PYTHON") .. "3" })
            print(select(2, pcall(py.start, { executable = os.getenv("OTHER") })))
            io.write(py.import("sys").prefix)]]
        local other = make_venv() .. "/bin/python"
        assert.equal(
            ("python: cannot start %s: this process runs %s\n%s"):format(other, PYTHON, PREFIX),
            child.output(START .. source, { OTHER = other })
        )
    end)

    it("says what to install when the interpreter or its library is missing", function()
        local output = child.run(START, { MOONTENSOR_PYTHON = folder .. "/absent" })
        assert.matches("cannot run .*absent.*install Python 3", output)

        -- An interpreter that finds no library of its own.
        write(
            folder .. "/static",
            "#!/bin/sh\nprintf 'moontensor\\npython3.9\\n%s\\n/\\n' \"$0\"\n"
        )
        shell("chmod +x static")
        output = child.run(START, { MOONTENSOR_PYTHON = folder .. "/static" })
        assert.matches("no shared library.*libpython3%.9", output)
    end)

    it("starts no other Python after a failure, until it is asked to", function()
        local source = [[
            assert(not pcall(py.start, { executable = "/absent/python" }))
            print(select(2, pcall(py.import, "sys")))
            py.start()
            io.write(py.import("sys").prefix)]]
        local refusal, prefix = child.output(REQUIRE .. source, PEERS_FIRST):match("(.*)\n(.*)")
        assert.matches("^python: cannot run /absent/python", refusal)
        assert.equal(PREFIX, prefix)
    end)

    it("runs no file of the current folder", function()
        for _, name in ipairs({ "sysconfig", "linecache", "threading", "ctypes", "math" }) do
            write(("%s/%s.py"):format(folder, name), "open('ran', 'w')")
        end
        local listing = scratch.list(folder)
        local source = 'require("lfs").chdir(os.getenv("FOLDER")) ' .. START
        assert.equal("", child.output(source, { FOLDER = folder }))
        assert.equal(listing, scratch.list(folder))
    end)

    it("works under a path that is not ASCII, with UTF-8 text, whatever the locale", function()
        local prefix = install_as("café")
        local source = [[
            py.exec("import sys; print(sys.prefix, len(sys.prefix.rpartition('/')[2]))")
            py.exec("with open(sys.prefix + '/é', 'w') as file: file.write('é')")]]
        for _, language in ipairs({ "", "C.UTF-8" }) do
            local environment = { LANG = language, LC_ALL = "", LC_CTYPE = "" }
            environment.MOONTENSOR_PYTHON = prefix .. "/bin/python"
            assert.equal(prefix .. " 4\n", child.output(START .. source, environment))
            assert.equal("é", read(prefix .. "/é"))
            os.remove(prefix .. "/é")
        end
    end)

    it("leaves the host's locale, environment and Ctrl-C alone, with PyTorch too", function()
        local source = [[
            local ffi = require("ffi")
            ffi.cdef("intptr_t signal(int, intptr_t);")
            local SIGINT, handler = 2, tonumber(os.getenv("HANDLER"))
            ffi.C.signal(SIGINT, handler)
            %s
            py.import("signal")
            py.import(os.getenv("MODULE"))
            print(os.setlocale(), os.getenv("LC_CTYPE"), tonumber(ffi.C.signal(SIGINT, 0)))]]
        -- The handlers are SIG_DFL and SIG_IGN.
        for _, case in ipairs({ { "C.UTF-8", 0, "torch" }, { "", 0, "os" }, { "", 1, "os" } }) do
            local environment = { LC_ALL = "", LC_CTYPE = "" }
            environment.LANG, environment.HANDLER, environment.MODULE = unpack(case)
            assert.equal(
                ("C\t\t%d\n"):format(case[2]),
                child.output(source:format(START), environment)
            )
        end
    end)

    it("can be done by several Lua states at once", function()
        -- The others arrive while the first is still inside Python's start.
        write(folder .. "/sitecustomize.py", "import sys, time; time.sleep(0.3); sys.answer = '42'")
        local environment = { PATH = PEERS_FIRST.PATH, PYTHONPATH = folder }
        local source = [[
            local chunk = 'return require("moontensor.python").import("sys").answer'
            print(require("dlpack_peer").run(chunk, chunk, chunk, chunk))]]
        assert.equal("42\t42\t42\t42\n", child.output(source, environment))
    end)

    it("writes out Python's open files when the process exits", function()
        local source = [[
            py.exec("import os; text = open(os.environ['FOLDER'] + '/text', 'w'); text.write('a')")
            py.exec("data = open(os.environ['FOLDER'] + '/data', 'w+b'); data.write(b'b')")
            py.exec("closed = open(os.devnull, 'w'); closed.close(); print('no break', end='')")]]
        for _, ending in ipairs({ "", " os.exit(0)" }) do
            assert.equal("no break", child.output(START .. source .. ending, { FOLDER = folder }))
            assert.same({ "a", "b" }, { read(folder .. "/text"), read(folder .. "/data") })
        end
    end)

    -- As conda-forge's MKL: `front` calls into `back` without naming it, and only the executable's
    -- RPATH leads to either.
    describe("with libraries in the prefix", function()
        local environment
        before_each(function()
            environment =
                { FOLDER = folder, MOONTENSOR_PYTHON = install_as("env") .. "/bin/python" }
            write(folder .. "/front.c", "int back(void); int front(void) { return back(); }")
            write(folder .. "/back.c", "int back(void) { return 42; }")
            write(
                folder .. "/user.c",
                [[
                int front(void), back(void);
                void *PyErr_Format(void *, const char *, ...);
                extern void *PyExc_ValueError;
                int answer(void) { return front() + 0 * back(); }
                void *PyInit_user(void) { return PyErr_Format(PyExc_ValueError, "%d", answer()); }]]
            )
            shell([[
                build="cc -shared -fPIC -Wl,-z,lazy,--no-as-needed,--disable-new-dtags -Lenv/lib"
                $build front.c -o env/lib/libfront.so.1 -Wl,-soname,libfront.so.1 &&
                $build back.c -o env/lib/libback.so.1 -Wl,-soname,libback.so.1 &&
                $build user.c -o user.so -l:libfront.so.1 -l:libback.so.1 &&
                $build user.c -o env/lib/libuser.so -l:libfront.so.1 -l:libback.so.1 \
                    -Wl,-rpath,'$ORIGIN' && ln -s env/lib/libuser.so link.so]])
        end)

        -- Runs `code` in the bridge and in the executable, which must agree.
        local function run(code)
            local script = "import ctypes, os, sys\nos.chdir(os.environ['FOLDER'])\n" .. code
            local words = { "env" }
            for name, value in pairs(environment) do
                words[#words + 1] = child.quote(name .. "=" .. value)
            end
            words[#words + 1] = child.quote(environment.MOONTENSOR_PYTHON) .. " -c"
            words[#words + 1] = child.quote(script)
            local theirs = child.shell(table.concat(words, " "))
            assert.equal(theirs, child.output(START .. ("py.exec(%q)"):format(script), environment))
            return theirs
        end

        it("finds what a library or an extension needs, as the executable does", function()
            assert.equal("42\n", run("print(ctypes.CDLL('./link.so').answer())"))
            assert.equal("42\n", run("print(ctypes.CDLL('./user.so').answer())"))
            local import =
                "sys.path.append('.')\ntry: import user\nexcept ValueError as e: print(e)"
            assert.equal("42\n", run(import))
        end)

        it("gives a linked library its own neighbours, not their namesakes", function()
            write(folder .. "/other.c", "int back(void) { return 7; }")
            shell("mkdir system && cc -shared -fPIC other.c -o system/libback.so.1")
            environment.LD_LIBRARY_PATH = folder .. "/system"
            assert.equal("42\n", run("print(ctypes.CDLL('./link.so').answer())"))
        end)

        it("names what is still missing", function()
            os.remove(folder .. "/env/lib/libback.so.1")
            local load = "try: ctypes.CDLL('./user.so')\nexcept OSError as e: print(e)"
            assert.matches("^libback%.so%.1: ", run(load))
        end)
    end)
end)
