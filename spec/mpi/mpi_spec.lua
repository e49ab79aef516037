local child = require("spec.support.child")
local hosted = require("spec.embed.hosted")
local ranks = require("spec.support.ranks")

local REQUIRES = 'local tn, mpi = require("moontensor"), require("moontensor.mpi") '

local function job(count, body)
    local source = REQUIRES .. "mpi.run(function() " .. body .. " end)"
    return ranks.run(count, "-e " .. child.quote(source), 60)
end

local function assert_failed(text, output, status)
    assert.is_true(status ~= 0 and status ~= 124, output)
    assert.is_truthy(output:find(text, 1, true), output)
end

describe("moontensor.mpi", function()
    it("passes spec/mpi/cases.lua on three ranks", function()
        local output, status = ranks.run(3, "spec/mpi/cases.lua")
        assert.equal(0, status, output)
        assert.equal(3, select(2, output:gsub("rank %d of 3 passed", "")), output)
    end)

    it("is a job of one rank without a launcher", function()
        local output, status = job(
            nil,
            [[
            local x = tn.tensor({ 1, 2 })
            mpi.barrier()
            mpi.broadcast_(mpi.allreduce_({ x }, "mean"))
            print(mpi.rank(), mpi.size(), mpi.allgather(x), (pcall(mpi.allreduce_, x:readonly())))
            ]]
        )
        assert.equal(0, status, output)
        assert.matches("^0\t1\ttensor%({{1, 2}}, shape=%(1, 2%), dtype=float64%)\tfalse\n$", output)
    end)

    it("ends the job when a rank dies, and says where", function()
        local output, status = job(2, 'if mpi.rank() == 1 then error("no data") end mpi.receive(1)')
        assert_failed("rank 1 of 2: (command line):1: no data\nstack traceback", output, status)
    end)

    it("ends the job when a rank dies before run", function()
        local source = REQUIRES
            .. 'local rank = os.getenv("PMI_RANK") or os.getenv("OMPI_COMM_WORLD_RANK") '
            .. 'assert(rank == "0", "early") mpi.run(mpi.barrier)'
        assert_failed("early", ranks.run(2, "-e " .. child.quote(source), 60))
    end)

    it("raises in a collective that a rank has left", function()
        assert_failed(
            "rank 0 has barrier, where rank 1 has the end of mpi.run",
            job(2, "if mpi.rank() == 0 then mpi.barrier() end")
        )
    end)

    it("raises in a receive from a rank that has left, which fails for what it missed", function()
        local output, status = job(
            2,
            "if mpi.rank() == 0 then mpi.send(tn.ones(2 ^ 17), 1) print(pcall(mpi.receive, 1)) "
                .. "io.stdout:flush() end"
        )
        assert_failed("mpi.receive: rank 1 has reached the end of mpi.run", output, status)
        assert_failed("rank 0 sent a tensor that this rank never received", output, status)
    end)

    it("refuses to run alone where a launcher has started several", function()
        local source = REQUIRES .. "mpi.run(print)"
        assert_failed("this process is alone", child.run(source, { SLURM_STEP_NUM_TASKS = "2" }))
    end)

    it("is absent from a sandbox", function()
        local source = 'return select(2, pcall(require, "moontensor.mpi"))'
        assert.matches("not available in a sandbox", hosted({ sandboxed = true }, source))
    end)

    it("has the functions that its help describes", function()
        local described, actual = {}, {}
        for _, entry in ipairs(require("moontensor.help.companions.mpi").entries) do
            described[entry.name] = true
        end
        for name in pairs(require("moontensor.mpi")) do
            actual["mpi." .. name] = true
        end
        assert.same(described, actual)
    end)

    it("runs the manual's example", function()
        local pages = assert(io.popen("cat docs/*.md"))
        local opening = '```lua\n(local tn = require "moontensor"\nlocal mpi = .-)```'
        local source = assert(pages:read("*a"):match(opening))
        pages:close()
        local output, status = ranks.run(2, "-e " .. child.quote(source))
        assert.equal(0, status, output)
        assert.equal(source:match("%-%-> ([^\n]*\n)"), output)
    end)
end)
