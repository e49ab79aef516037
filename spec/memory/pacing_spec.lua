-- How the collector's work is spread beside a large Lua heap. Nothing here is timed.
local child = require("spec.support.child")
local runtime = require("spec.support.runtime")

-- `heap` is tables of 1,000 small tables. `advance` makes 11 tensors of 800 kB, and returns two.
local PREAMBLE = [[
    local tn, MB = require("moontensor"), 2 ^ 20
    local on_collect = require("spec.support.runtime").on_collect
    if jit then jit.off() end
    if _VERSION >= "Lua 5.4" then collectgarbage("incremental") end
    local heap = {}
    local function fill_heap(megabytes)
        collectgarbage("stop")
        while collectgarbage("count") < megabytes * 1024 do
            local group = { token = false }
            for i = 1, 1000 do group[i] = { i, 2, 3, 4 } end
            heap[#heap + 1] = group
        end
        collectgarbage("restart")
        collectgarbage()
    end
    local function advance(p, v)
        v = (v + (0.5 - v * 0.01) * 0.02 - p * 0.001) * 0.99
        return (p + v * 0.02) * 0.5 + 1, v
    end
    local p, v = tn.ones(2e5, "float32"), tn.ones(2e5, "float32")
    local function temporaries(count, bytes)
        for _ = 1, count do tn.empty(bytes or MB, "uint8") end
    end
    local function set_step(value)
        if _VERSION >= "Lua 5.5" then return collectgarbage("param", "stepmul", value) end
        return collectgarbage("setstepmul", value)
    end
    local function count_cycles(action)
        local cycles = 0
        local function watch()
            on_collect(function() cycles = cycles + 1 if action then watch() end end)
        end
        watch()
        action()
        action = nil
        return cycles
    end
]]

-- Returns the numbers that the source prints.
local function run(source)
    local numbers = {}
    for word in child.output(PREAMBLE .. source):gmatch("%S+") do
        numbers[#numbers + 1] = assert(tonumber(word), word)
    end
    return runtime.unpack(numbers)
end

describe("an incremental cycle", function()
    -- Each frame gives a sample of the heap's tables new tokens. A token that was there when its
    -- table was marked outlasts the marking, so those left tell how much each frame marked. Weak
    -- tables are cleared before the sweep, and finalisers run after it, but for Lua 5.2 and 5.3.
    local WATCH = [[
        local born, signal = setmetatable({}, { __mode = "k" }), setmetatable({}, { __mode = "v" })
        local frame, sampled, is_swept = 0, math.floor(#heap / 8), false
        -- Growing it later would drive the collector too.
        for k = 1, 5000 do born[-k] = 0 end
        for k = 1, 5000 do born[-k] = nil end
        local function hand_out_tokens()
            for k = 1, sampled do
                heap[8 * k].token = {}
                born[heap[8 * k].token] = frame
            end
        end
        local function drop_signal()
            is_swept = false
            signal[1] = on_collect(function() is_swept = true end)
        end
        drop_signal()
        repeat step() until is_swept
        drop_signal()
        while signal[1] do
            frame = frame + 1
            hand_out_tokens()
            step()
        end
        local marked, most, earlier, sweeping = {}, 0, 0, 0
        for _, at in pairs(born) do
            marked[at] = (marked[at] or 0) + 1
            -- Marking may end while the last tokens are being handed out, sparing the ones before.
            if at < frame - 1 then most, earlier = math.max(most, marked[at]), earlier + 1 end
        end
        while not is_swept do
            sweeping = sweeping + 1
            step()
        end
        print(math.max(most, sampled - earlier) / sampled, sweeping)]]

    for style, step in pairs({
        plain = "p, v = advance(p, v)",
        scoped = "p, v = tn.scope(advance, p, v)",
        fused = "p, v = fused(p, v)",
    }) do
        it("is spread over many " .. style .. " frames that return new tensors", function()
            local setup = [[
                fill_heap(50)
                local fused = tn.fuse(advance)
                local function step() %s end ]]
            local most_marked, sweeping = run(setup:format(step) .. WATCH)
            assert.is_true(most_marked < 1 / 5, most_marked)
            local finalises_early = runtime.version == 52 or runtime.version == 53
            assert.is_true(finalises_early or sweeping >= 2, sweeping)
        end)
    end

    for _, size in ipairs({ 5, 40 }) do
        it(("comes as garbage reaches four times a heap of %d MB"):format(size), function()
            local source = [[
                fill_heap(%d)
                print(count_cycles(function() temporaries(%d) end), tn.memory().peak / MB)]]
            local cycles, peak = run(source:format(size, 20 * 4 * size))
            assert.is_true(cycles <= 30, cycles)
            assert.is_true(peak < 4.5 * size + 6, peak)
        end)
    end

    it("comes hardly more often for frames that free all they make", function()
        local source = [[
            fill_heap(5)
            local function step() advance(p, v) end
            print(count_cycles(function()
                for _ = 1, 100 do
                    tn.scope(step)
                    for k = 1, 100 do heap.last = ("x"):rep(1e4) .. k end
                end
            end))]]
        local paced, unpaced = run(source), run("tn.configure { gc_pacing = false } " .. source)
        assert.is_true(paced <= unpaced + 4, paced .. " against " .. unpaced)
    end)

    it("bounds the garbage of a script that also makes tables", function()
        local peak = run([[
            fill_heap(10)
            for k = 1, 2000 do
                temporaries(1)
                for _ = 1, k % 500 < 250 and 2000 or 0 do heap.last = {} end
            end
            print(tn.memory().peak / MB)]])
        assert.is_true(peak < 100, peak)
    end)

    it("bounds the garbage, and keeps the setting, where a host has made steps short", function()
        local peak, setting = run([[
            fill_heap(10)
            set_step(20)
            local chosen = set_step(20)
            temporaries(2000)
            print(tn.memory().peak / MB, set_step(200) - chosen)]])
        assert.is_true(peak < 2 * 4 * 10 + 10, peak)
        assert.equal(0, setting)
    end)

    it("comes hardly more often where a host has made steps long", function()
        local cycles = run([[
            fill_heap(5)
            set_step(_VERSION == "Lua 5.4" and 1000 or 1e5)
            print(count_cycles(function() temporaries(40 * 4 * 5) end))]])
        assert.is_true(cycles < 80, cycles)
    end)

    -- A sanitizer holds on to what is freed.
    if not runtime.is_sanitized then
        it("leaves its small buffers for the next to reuse", function()
            local cached = run([[
                fill_heap(20)
                local most = 0
                for _ = 1, 300 do
                    temporaries(10, 1e5)
                    most = math.max(most, tn.memory().cached)
                end
                print(most / MB)]])
            assert.is_true(cached > 50 and cached < 110, cached)
        end)
    end

    -- Lua 5.1 cannot say whether its collector is stopped.
    if runtime.version > 51 or runtime.is_luajit then
        it("does not go on once the collector is stopped", function()
            local cycles = run([[
                fill_heap(10)
                temporaries(20)
                collectgarbage("stop")
                print(count_cycles(function() temporaries(200) end))
                assert(not collectgarbage("isrunning"))]])
            assert.equal(0, cycles)
        end)
    end
end)

if runtime.version >= 54 then
    describe("generational mode", function()
        local GENERATIONAL = "fill_heap(20) collectgarbage('generational') "

        it("frees a loop's temporaries and its state with no major collection", function()
            local majors, peak = run(GENERATIONAL .. [[
                local majors = 0
                heap.old = on_collect(function() majors = 1 end)
                collectgarbage()
                heap.old = nil
                for _ = 1, 500 do p, v = advance(p, v) end
                print(majors, tn.memory().peak / MB)
                assert(collectgarbage("incremental") == "generational")]])
            assert.equal(0, majors)
            assert.is_true(peak < 48, peak)
        end)

        it(
            "comes back to a few megabytes of garbage after a program has loaded its data",
            function()
                local garbage = run(GENERATIONAL .. [[
                for k = 1, 50 do heap[-k] = tn.empty(MB, "uint8") end
                temporaries(1000)
                local most = 0
                for _ = 1, 100 do
                    temporaries(1)
                    most = math.max(most, tn.memory().live)
                end
                print(most / MB - 50)]])
                assert.is_true(garbage < 10, garbage)
            end
        )

        it("bounds tensors that die old", function()
            local peak = run(GENERATIONAL .. [[
                for k = 1, 3000 do heap[-(k % 100)] = tn.empty(MB, "uint8") end
                print(tn.memory().peak / MB)]])
            assert.is_true(peak < 100 + 4 * 20 + 100, peak)
        end)

        it("still collects tables that die old", function()
            local most = run(GENERATIONAL .. [[
                local most = 0
                for k = 1, 2000 do
                    heap[-(k % 20)] = ("x"):rep(1e5)
                    temporaries(2)
                    most = math.max(most, collectgarbage("count"))
                end
                print(most / 1024)]])
            assert.is_true(most < 60, most)
        end)

        it("is not chosen for a host", function()
            run([[
                fill_heap(5)
                temporaries(200)
                assert(collectgarbage("incremental") == "incremental")]])
        end)
    end)
end
