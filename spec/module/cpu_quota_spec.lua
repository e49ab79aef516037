-- The default number of threads in a container. The files are laid out as proc(5) and the kernel's
-- pages on control groups describe.
local child = require("spec.support.child")
local lfs = require("lfs")
local scratch = require("spec.support.scratch")

local function write(folder, path, text)
    for slash in path:gmatch("()/") do
        lfs.mkdir(folder .. "/" .. path:sub(1, slash - 1))
    end
    local file = assert(io.open(folder .. "/" .. path, "w"))
    file:write((text:gsub("@", folder)), "\n")
    file:close()
end

-- On 16 processors. In the files, @ stands for their folder.
local function threads_with(files, setting)
    local folder = scratch.make()
    for path, text in pairs(files) do
        write(folder, path, text)
    end
    local preload = os.getenv("MOONTENSOR_TEST_NATIVE") .. "/container.so"
    local output = child.output('print(require("moontensor").configure({}).threads)', {
        LD_PRELOAD = (os.getenv("LD_PRELOAD") or "") .. " " .. preload,
        CONTAINER_FOLDER = folder,
        MOONTENSOR_THREADS = setting or "",
    })
    scratch.remove(folder)
    return tonumber(output:match("(%d+)\n$"))
end

local UNIFIED = "22 1 0:5 / /proc rw - proc proc rw\n"
    .. "30 22 0:26 / @/fs rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate"

local function unified(limit)
    return { cgroup = "0::/", mountinfo = UNIFIED, ["fs/cpu.max"] = limit }
end

describe("the default number of threads #posix", function()
    it("follows a quota, rounded up, as far as there are processors", function()
        for limit, wanted in pairs({
            ["300000 100000"] = 3,
            ["250000 100000"] = 3,
            ["1000 100000"] = 1,
            ["100000 20000"] = 5,
            ["6400000 100000"] = 16,
            ["max 100000"] = 16,
        }) do
            assert.equal(wanted, threads_with(unified(limit)), limit)
        end
    end)

    it("follows the least quota of the groups that enclose the process", function()
        local files = unified(nil)
        files.cgroup = "0::/pods/one: two/job"
        files["fs/pods/cpu.max"] = "800000 100000"
        files["fs/pods/one: two/cpu.max"] = "400000 100000"
        files["fs/pods/one: two/job/cpu.max"] = "max 100000"
        files["fs/pods/other/cpu.max"] = "100000 100000"
        files["cpu.max"] = "100000 100000"
        assert.equal(4, threads_with(files))
    end)

    it("follows version 1, where a container sees only its own group", function()
        local files = {
            cgroup = "5:cpuset:/other\n4:cpuacct,cpu:/docker/abc/job\n0::/",
            mountinfo = table.concat({
                "40 39 0:30 / @/set ro - cgroup cgroup rw,cpuset",
                "41 39 0:31 /docker/ab @/set ro - cgroup cgroup rw,cpu,cpuacct",
                "42 39 0:31 /docker/abc @/my\\040cpu ro master:9 - cgroup cgroup rw,cpu,cpuacct",
                UNIFIED,
            }, "\n"),
            ["set/cpu.cfs_quota_us"] = "100000",
            ["set/cpu.cfs_period_us"] = "100000",
            ["my cpu/cpu.cfs_quota_us"] = "-1",
            ["my cpu/cpu.cfs_period_us"] = "100000",
            ["my cpu/job/cpu.cfs_quota_us"] = "300000",
            ["my cpu/job/cpu.cfs_period_us"] = "50000",
        }
        assert.equal(6, threads_with(files))
        files["my cpu/job/cpu.cfs_quota_us"] = "-1"
        assert.equal(16, threads_with(files))
    end)

    it("is every processor when the files are missing or make no sense", function()
        assert.equal(16, threads_with({}))
        assert.equal(16, threads_with(unified("100000 0")))
        assert.equal(16, threads_with(unified("100000")))
        assert.equal(16, threads_with({ cgroup = "\n0\n::", mountinfo = " - \n - cgroup2\n\\" }))
    end)

    it("gives way to MOONTENSOR_THREADS", function()
        assert.equal(7, threads_with(unified("200000 100000"), 7))
    end)
end)
