-- Accounting, the limit, and getting on with the collector.
local child = require("spec.support.child")
local expect = require("spec.support.expect")
local runtime = require("spec.support.runtime")
local tn = require("moontensor")

local MB = 2 ^ 20

-- Settings and peaks last for a state, so these run in a process of their own.
local function run(source, environment)
    local preamble = [[
        local tn, MB = require("moontensor"), 2 ^ 20
        local function megabytes(count) return tn.empty(count * MB, "uint8") end
    ]]
    return child.output(preamble .. source, environment)
end

local function peak_of(source)
    return tonumber(run(source .. " print(tn.memory().peak / MB)"))
end

describe("accounting", function()
    it("counts storage once, until its last view goes", function()
        runtime.collect()
        local before = tn.memory().live
        local function megabytes_used()
            return math.floor((tn.memory().live - before) / MB + 0.5)
        end
        local t = tn.zeros(3 * MB, "uint8")
        local views = { t:flip() }
        assert.equal(3, megabytes_used())
        t:free()
        assert.equal(3, megabytes_used())
        table.remove(views)
        runtime.collect()
        assert.equal(before, tn.memory().live)
        assert.is_true(tn.memory().peak >= before + 3 * MB)
    end)

    it("keeps a large freed buffer only while as much is in use", function()
        local output = run([[
            tn.configure { gc_pacing = false }
            local held = megabytes(500)
            megabytes(300):free()
            print(tn.memory().cached >= 300 * MB)
            held:free()
            print(tn.memory().cached >= 300 * MB)]])
        assert.matches("^true%s+false", output)
    end)

    it("keeps the cache of freed buffers bounded", function()
        local cached = run([[
            local held = {}
            for i = 1, 60 do held[i] = megabytes(20 + i % 7) end
            for _, t in ipairs(held) do t:free() end
            print(tn.memory().cached / MB)]])
        assert.is_true(tonumber(cached) < 600, cached)
    end)

    it("does not take tensors that a large program held for a sign of more to come", function()
        local cached = run([[
            local heap, held = {}, {}
            for i = 1, 1e5 do heap[i] = {} end
            for i = 1, 600 do held[i] = megabytes(3) end
            for _, t in ipairs(held) do t:free() end
            print(tn.memory().cached / MB)]])
        assert.is_true(tonumber(cached) <= 256 + 24, cached)
    end)
end)

-- A sanitizer holds on to what is freed.
if not runtime.is_sanitized then
    describe("resident memory #posix", function()
        -- The megabytes that stay resident after `count` tensors were made and let go. The last one
        -- is kept, since malloc would return by itself what lies above every block in use.
        -- LuaJIT places compiled code at random. Where that blocks the heap's growth, glibc goes on
        -- in small mappings, and keeps a page or two of each.
        local function left_by(count, size, release)
            return tonumber(run(([[
                if jit then jit.off() jit.flush() end
                local function resident()
                    return io.open("/proc/self/status"):read("*a"):match("VmRSS:%%s*(%%d+)") / 1024
                end
                local before, held = resident(), {}
                for k = 1, %d do held[k] = tn.ones(%d, "uint8") end
                local kept = table.remove(held)
                %s
                held = nil
                collectgarbage()
                collectgarbage()
                print(resident() - before)]]):format(count, size, release or "")))
        end

        it("falls to the cache of small buffers once they are collected", function()
            for count, size in pairs({ [8000] = 96000, [600] = 250000, [40000] = 4000 }) do
                local left = left_by(count, size)
                assert.is_true(left < 24 + 12, left)
            end
        end)

        it("does so when they are freed", function()
            local left = left_by(10000, 16000, "for k = 1, #held do held[k]:free() end")
            assert.is_true(left < 24 + 12, left)
        end)
    end)
end

describe("the memory limit", function()
    it("refuses what would pass it, and recovers", function()
        local output = run([[
            tn.configure { memory_limit = 10 * MB }
            assert(tn.memory().limit == 10 * MB)
            local held = megabytes(6)
            print(select(2, pcall(megabytes, 6)))
            assert(tn.memory().peak <= 10 * MB)
            held:free()
            megabytes(6)]])
        assert.matches("empty: .*limit", output)
    end)

    it("collects garbage before it gives up", function()
        local source = [[
            tn.configure { memory_limit = 10 * MB, gc_pacing = false }
            for _ = 1, 50 do megabytes(3) end]]
        assert.is_true(peak_of(source) <= 10)
    end)

    it("leaves nothing behind when a call fails", function()
        run([[
            local t = tn.ones({ 1024, 512 })
            collectgarbage()
            local live = tn.memory().live
            tn.configure { memory_limit = live + MB }
            for _, name in ipairs { "copy", "frozen", "exp", "flatten", "zeros_like" } do
                assert(not pcall(t[name], t.T), name)
            end
            collectgarbage()
            assert(tn.memory().live == live)]])
    end)

    it("is not needed for an impossible size to raise", function()
        expect.refused("empty", { { 2 ^ 59 }, "uint8" }, "memory")
    end)
end)

describe("collector pacing", function()
    local TEMPORARIES = "for _ = 1, 10000 do megabytes(1) end"

    it("keeps 10,000 temporaries of 1 MB bounded", function()
        assert.is_true(peak_of(TEMPORARIES) < 100)
    end)

    it("does so beside a large Lua heap", function()
        local heap = "local heap = {} for i = 1, 2e5 do heap[i] = {} end "
        assert.is_true(peak_of(heap .. "for _ = 1, 1000 do megabytes(1) end") < 150)
    end)

    if runtime.version >= 54 then
        it("does so in generational mode", function()
            assert.is_true(peak_of("collectgarbage('generational') " .. TEMPORARIES) < 100)
        end)
    end

    it("can be turned off", function()
        local source = [[
            tn.configure { gc_pacing = false }
            collectgarbage("stop")
            for _ = 1, 200 do megabytes(1) end]]
        assert.is_true(peak_of(source) >= 200)
    end)

    -- Lua 5.1 cannot say whether its collector is stopped.
    if runtime.version > 51 or runtime.is_luajit then
        it("does not restart a stopped collector", function()
            run([[
                collectgarbage("stop")
                for _ = 1, 200 do megabytes(1) end
                assert(not collectgarbage("isrunning"))]])
        end)
    end
end)

describe("dropped views", function()
    -- Kept, they would take 50 MB.
    local DROP = [[
        local t, peak = tn.ones({ 2, 2 }), 0
        local function drop()
            for k = 1, 4e5 do
                local _ = t[1]
                peak = k % 1000 == 0 and math.max(peak, collectgarbage("count")) or peak
            end
        end ]]

    for name, start in pairs({
        ["in a loop"] = "drop()",
        ["beside a live heap"] = [[
            pcall(collectgarbage, "incremental")
            local heap = {}
            for k = 1, 20000 do heap[k] = { k } end
            drop()
            assert(#heap > 0)]],
        ["in many short scopes"] = [[
            for k = 1, 1e5 do
                tn.scope(function() local _, _, _, _ = t[1], t[2], t.T, t.T end)
                peak = k % 1000 == 0 and math.max(peak, collectgarbage("count")) or peak
            end]],
        ["in a scope, even unpaced"] = "tn.configure { gc_pacing = false } tn.scope(drop)",
    }) do
        it("stay bounded " .. name, function()
            local peak = tonumber(run(DROP .. start .. " print(peak / 1024)"))
            assert.is_true(peak < 20, peak)
        end)
    end
end)

describe("a finaliser that frees an operand in the middle of a call", function()
    it("leads to the right result or to an error", function()
        run([[
            local runtime = require("spec.support.runtime")
            local calls = [=[t:totable(); t:tobytes(); t.shape; t.T; t:flip():flatten();
                t + { 1, 2 }; t:get(3, 2); t[3]; t:slice(1, 2, 3); t:reshape(-1); t[{ 2, {} }];
                t - t[1]; tn.linalg.vector_norm(t, -1); t:dot(t[1]);
                t:sum(1); tn.concat({ t, t }); tn.tensor(t); t:buffer()]=]
            local function fresh() return tn.arange(40):reshape(20, 2) end
            local function plain(x) return tn.is_tensor(x) and x:totable() or x end
            collectgarbage("setpause", 0)
            collectgarbage("setstepmul", 400)
            local interrupted = 0
            for source in calls:gmatch("[^;]+") do
                local call = runtime.compile("local tn, t = ... return " .. source)
                local wanted = plain(call(tn, fresh()))
                for _ = 1, 20 do
                    local t = fresh()
                    runtime.on_collect(function()
                        t:free()
                        tn.full(40, -1)
                    end)
                    for _ = 1, 200 do
                        local ok, result = pcall(call, tn, t)
                        if not ok then
                            assert(result:find("freed"), result)
                            interrupted = interrupted + 1
                            break
                        end
                        require("spec.support.expect").values(plain(result), wanted)
                    end
                end
            end
            assert(interrupted > 0)]])
    end)
end)

describe("settings", function()
    it("show in info", function()
        local output = run(
            [[
            print(tn.info().threads)
            tn.configure { threads = 1 }
            print(tn.info().threads)]],
            { MOONTENSOR_THREADS = "2" }
        )
        assert.equal("2\n1\n", output)
        assert.matches("^%d+%.%d+", tn.info().version)
    end)

    it("are checked, and a refused call changes none", function()
        local threads = tn.info().threads
        expect.refused("configure", { { threads = -1 } }, "threads", "-1")
        expect.refused(
            "configure",
            { { threads = threads + 1, memory_limit = -1 } },
            "memory_limit"
        )
        expect.refused("configure", { { threads = threads + 1, gc_pacing = 1 } }, "gc_pacing")
        expect.refused("configure", { { thread = 1 } }, "threads")
        assert.equal(threads, tn.info().threads)
    end)
end)
