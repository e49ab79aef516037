-- Other builds of OpenBLAS and LAPACK than the one that `make setup` installs.
local child = require("spec.support.child")
local lfs = require("lfs")
local limited = require("spec.support.limited")
local runtime = require("spec.support.runtime")
local scratch = require("spec.support.scratch")

local PYTHON = assert(os.getenv("MOONTENSOR_PYTHON"), "run this with make test-peers")
local CONDA = PYTHON:gsub("bin/python$", "lib/libopenblas.so.0")

local function debian(path)
    local output, status = child.shell("ls /usr/lib/*-linux-gnu/" .. path)
    assert(status == 0, output)
    return output:match("[^\n]+")
end

local SOLVE = [[
    local tn = require("moontensor")
    local a = tn.eye(200) + 1
    assert(math.abs(tn.linalg.det(a) - 201) < 1e-6)
    assert(tn.allclose(tn.linalg.inv(a), tn.eye(200) - 1 / 201))
    assert(a:matmul(a):sum() == 200 * 201 ^ 2)
    assert(math.abs(tn.linalg.svdvals(a):sum() - 400) < 1e-6)
    print(pcall(function() return math.floor(tn.linalg.eigvals(a):real():sum() + 0.5) end))]]

describe("a library with 64-bit integers", function()
    for _, path in ipairs({
        "openblas64-pthread/libopenblas64.so.0",
        "openblas64-pthread/liblapack64.so.3",
        "lapack64/liblapack64.so.3",
    }) do
        it("is passed over: " .. path, function()
            local output = child.output(SOLVE, { MOONTENSOR_BLAS = debian(path) })
            assert.matches("^false.*needs LAPACK.*32%-bit", output)

            local folder = scratch.make()
            assert(lfs.link(debian(path), folder .. "/libopenblasp.so.0", true))
            output = child.output(SOLVE, { LD_LIBRARY_PATH = folder })
            scratch.remove(folder)
            assert.equal("true\t400\n", output)
        end)
    end

    it("is told from the same LAPACK with 32", function()
        local environment = { MOONTENSOR_BLAS = debian("lapack/liblapack.so.3") }
        assert.equal("true\t400\n", child.output(SOLVE, environment))
    end)
end)

-- Prints the processors that each thread may run on.
local AFFINITIES = [[
    for thread in require("lfs").dir("/proc/self/task") do
        local status = io.open("/proc/self/task/" .. thread .. "/status")
        if tonumber(thread) then print(status:read("*a"):match("Cpus_allowed:%s*(%S+)")) end
    end ]]

for name, library in pairs({
    ["conda-forge"] = CONDA,
    Debian = debian("openblas-openmp/libopenblas.so.0"),
}) do
    describe("the OpenMP build of " .. name, function()
        it("starts no thread, and binds none", function()
            local wanted = "true\t400\n" .. child.output(AFFINITIES)
            for _, binds in ipairs({ "false", "true" }) do
                local environment =
                    { MOONTENSOR_BLAS = library, MOONTENSOR_THREADS = 1, OMP_PROC_BIND = binds }
                assert.equal(wanted, child.output(SOLVE .. AFFINITIES, environment))
            end
        end)

        if runtime.is_luajit then
            it("leaves the host's OpenMP its processors and threads", function()
                local source = ([[
                    local ffi = require("ffi")
                    ffi.cdef("int omp_get_max_threads(void); int omp_get_num_procs(void);")
                    local openmp = ffi.load(%q)
                    print(openmp.omp_get_max_threads(), openmp.omp_get_num_procs())]]):format(
                    library
                )
                for _, environment in ipairs({ {}, { OMP_NUM_THREADS = 3 } }) do
                    environment.MOONTENSOR_BLAS = library
                    local wanted = "true\t400\n" .. child.output(source, environment)
                    assert.equal(wanted, child.output(SOLVE .. source, environment))
                end
            end)
        end

        it("survives any limit on the address space", function()
            local processors = tonumber((child.shell("getconf _NPROCESSORS_CONF")))
            local enough = 400 + 135 * processors
            limited.sweep("-v", { 100, 170, 230, 290, 350, 420, 490, enough }, enough, library)
        end)
    end)
end

if runtime.is_luajit then
    describe("PyTorch, after conda-forge's OpenBLAS", function()
        it("has its threads on every processor", function()
            local source = ([[
                local py = require("moontensor.python")
                py.start({ executable = %q })
                local torch = py.import("torch")
                torch.set_num_threads(2)
                torch.exp(torch.ones(1000000))]]):format(PYTHON)
            local environment = { MOONTENSOR_BLAS = CONDA, MOONTENSOR_THREADS = 1 }
            local everywhere = child.output(AFFINITIES)
            local output = child.output(SOLVE .. source .. AFFINITIES, environment)
            local rest, threads = output:gsub(everywhere, "")
            assert.equal("true\t400\n", rest)
            assert.is_true(threads >= 2)
        end)
    end)
end
