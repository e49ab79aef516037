-- What every rank of mpi_spec.lua's job runs. Each prints one line when all has passed. Inputs
-- depend only on the rank, so each rank can work out what the others hold.
local mpi = require("moontensor.mpi")
local pieces = require("moontensor.mpi.pieces")
local tn = require("moontensor")

local INTEGERS = { "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64" }
local FLOATS = { "float16", "bfloat16", "float32", "float64" }
local COMPLEX = { "complex64", "complex128" }
local OTHERS = { "bool", "float8_e4m3fn", "float8_e5m2" }

local rank, size, last
local cases = {}

local function case(fn)
    cases[#cases + 1] = fn
end

local function each(lists, fn)
    for _, list in ipairs(lists) do
        for _, item in ipairs(list) do
            fn(item)
        end
    end
end

local function same(got, expected)
    if got ~= expected then
        error(("expected %s, got %s"):format(tostring(expected), tostring(got)), 2)
    end
end

local function raises(text, fn, ...)
    local ok, fault = pcall(fn, ...)
    if ok or not fault:find(text, 1, true) then
        error(("expected an error with '%s', got %s"):format(text, tostring(fault)), 2)
    end
end

-- The first on the last rank, and the second on the others.
local function odd_one(odd, usual)
    if rank == last then
        return odd
    end
    return usual
end

-- Whole numbers below 40, whose sums every dtype holds exactly.
local function sample(of_rank, shape, dtype)
    return tn.random.new(of_rank):integers(0, 39, shape):astype(dtype or "float64")
end

local FOLDS = { sum = tn.add, mean = tn.add, min = tn.minimum, max = tn.maximum }

local function reduced(operation, shape, dtype)
    local result = sample(0, shape)
    for other = 1, last do
        result = FOLDS[operation](result, sample(other, shape))
    end
    return (operation == "mean" and result / size or result):astype(dtype or "float64")
end

-- The same elements, transposed, backwards and with gaps. Also returns all of its memory.
local function strided(x)
    local whole = tn.zeros({ x.shape[3], x.shape[2], 2 * x.shape[1] }, x.dtype)
    local view = whole[{ { step = -1 }, {}, { step = 2 } }]:permute_dims({ 3, 2, 1 })
    return view:copy_(x), whole
end

local function with_pieces_of(bytes, fn)
    local usual = pieces.bytes
    pieces.bytes = bytes
    fn()
    pieces.bytes = usual
end

local function in_a_ring(x)
    mpi.send(x, (rank + 1) % size)
    return mpi.receive((rank - 1) % size)
end

local function check_copies(make, shape, dtype)
    local function own()
        return make(sample(rank, shape, dtype))
    end
    same(mpi.broadcast_(own(), last), sample(last, shape, dtype))
    local all = {}
    for other = 0, last do
        all[other + 1] = sample(other, shape, dtype)
    end
    same(mpi.allgather((own())), tn.stack(all))
    same(in_a_ring((own())), all[(rank - 1) % size + 1])
end

case(function() -- every dtype
    local function check(lists, operation)
        local x = {}
        each(lists, function(dtype)
            x[dtype] = sample(rank, { 7 }, dtype)
        end)
        assert(rawequal(mpi.allreduce_(x, operation), x))
        each(lists, function(dtype)
            local expected = reduced(operation or "sum", { 7 }, dtype)
            if operation == "mean" and dtype:find("complex") then
                assert(tn.allclose(x[dtype], expected), dtype)
            else
                same(x[dtype], expected)
            end
        end)
    end
    check({ INTEGERS, FLOATS, COMPLEX })
    check({ FLOATS, COMPLEX }, "mean")
    check({ INTEGERS, FLOATS }, "min")
    check({ INTEGERS, FLOATS }, "max")
    local flags = tn.tensor({ true, rank == last, false })
    same(mpi.allreduce_(flags:copy(), "min"), tn.tensor({ true, false, false }))
    same(mpi.allreduce_(flags, "max"), tn.tensor({ true, true, false }))
    each({ INTEGERS, FLOATS, COMPLEX, OTHERS }, function(dtype)
        check_copies(tn.copy, { 2, 3 }, dtype)
    end)
    raises('x.n is int32, which has no "mean"', mpi.allreduce_, { n = tn.ones(1, "int32") }, "mean")
    raises('has no "sum"', mpi.allreduce_, flags)
    raises('has no "max"', mpi.allreduce_, tn.ones(1, "complex64"), "max")
    raises('has no "sum"', mpi.allreduce_, tn.ones(1):astype("float8_e5m2"))
end)

case(function() -- the edges of arithmetic
    same(mpi.allreduce_(tn.tensor({ 200 }, "uint8"))[1], 200 * size % 256)
    local huge = tn.tensor({ odd_one("18446744073709551615", "1") }, "uint64")
    same(mpi.allreduce_(huge, "max"):get_string(1), "18446744073709551615")
    same(mpi.allreduce_(tn.tensor({ 60000 }, "float16"), "mean")[1], 60000)
    if size == 3 then -- Added in 16 bits, each 1 would be lost.
        same(mpi.allreduce_(tn.tensor({ rank == 0 and 2048 or 1 }, "float16"))[1], 2050)
        same(mpi.allreduce_(tn.tensor({ rank == 0 and 256 or 1 }, "bfloat16"))[1], 258)
    end
    each({ { "min", "max" } }, function(operation)
        local x = {}
        each({ FLOATS }, function(dtype)
            x[dtype] = tn.ones(size + 1, dtype)
            x[dtype][rank + 1] = 0 / 0
        end)
        mpi.allreduce_(x, operation)
        each({ FLOATS }, function(dtype)
            same(x[dtype]:isnan():sum(), size)
            same(x[dtype][-1], 1)
        end)
    end)
    local noise = mpi.allreduce_(tn.random.new(rank):normal({ 1001 }):astype("float32"), "mean")
    same(mpi.allgather(noise), noise:broadcast_to({ size, 1001 }))
end)

case(function() -- strides, exclusive tensors, and cuts along each axis
    each({ { 24, 100, 200, pieces.bytes } }, function(bytes)
        with_pieces_of(bytes, function()
            local shape = { 2, 2, 5 }
            local x, whole = strided(sample(rank, shape))
            same(mpi.allreduce_(x), reduced("sum", shape))
            same(whole:sum(), x:sum())
            same(mpi.allreduce_(tn.exclusive(sample(rank, shape))), reduced("sum", shape))
            check_copies(strided, shape)
            check_copies(tn.exclusive, shape)
        end)
    end)
end)

case(function() -- no elements, no axes, and values that are not tensors
    same(mpi.allreduce_(tn.zeros({ 0, 3 }), "min"), tn.zeros({ 0, 3 }))
    check_copies(tn.copy, { 2, 0 })
    same(mpi.allreduce_(tn.tensor(2)), tn.tensor(2 * size))
    same(mpi.broadcast_(tn.tensor(rank + 5)), tn.tensor(5))
    same(mpi.allgather(rank), tn.arange(size):astype("float64"))
    same(in_a_ring(7), tn.tensor(7))
    same(in_a_ring({ 1, 2 }), tn.tensor({ 1, 2 }))
    mpi.allreduce_({ {} })
    local given = tn.full({ 2 }, rank)
    same(mpi.broadcast_(rank == 0 and given:readonly() or given), tn.zeros(2))
end)

case(function() -- nested tables, filled in another order on each rank
    local x = { name = "rank " .. rank, [true] = tn.ones(1), [0.5] = { tn.ones(2, "int8") } }
    for step = 1, 40 do
        local k = (step + 13 * rank) % 40
        x["w" .. k], x[k] = tn.full({ 2 }, k), { ["a\nb"] = tn.full({ k }, -k, "float32") }
    end
    x.tied, x.itself = { x.w7 }, x
    with_pieces_of(1000, function()
        mpi.allreduce_(x)
    end)
    for k = 0, 39 do
        same(x["w" .. k], tn.full({ 2 }, k * size))
        same(x[k]["a\nb"], tn.full({ k }, -k * size, "float32"))
    end
    same(x[true][1] + x[0.5][1][2], 2 * size)
    same(x.name, "rank " .. rank)
end)

case(function() -- views of one tensor at several leaves
    local w = sample(rank, { 4, 4 })
    with_pieces_of(64, function()
        mpi.allreduce_({ w, w.T, w[2]:flip() })
    end)
    same(w, reduced("sum", { 4, 4 }))
end)

case(function() -- disagreements
    local x = tn.ones(2)
    local function differ(usual, odd, fn, ...)
        local text = "the ranks disagree: rank 0 has %s, where rank %d has %s"
        raises(text:format(usual, last, odd), fn, ...)
    end
    local pair = "x of float64 (2)"
    differ(pair, "x of float64 (1, 2)", mpi.allreduce_, odd_one(x:reshape(1, 2), x))
    differ(pair, "x of int64 (2)", mpi.broadcast_, odd_one(x:astype("int64"), x))
    differ(pair, "x of float64 (0)", mpi.allgather, odd_one(tn.ones(0), x))
    differ('allreduce_ by "sum"', 'allreduce_ by "max"', mpi.allreduce_, x, odd_one("max"))
    differ("broadcast_ from rank 0", "broadcast_ from rank 1", mpi.broadcast_, x, odd_one(1))
    differ("x.a of float64 (2)", "x.b of", mpi.allreduce_, { [odd_one("b", "a")] = x })
    differ("nothing more", "x[2] of", mpi.allreduce_, { x, odd_one(x:copy()) })
    differ("x[2], the same as x[1]", "x[2] of", mpi.allreduce_, { x, odd_one(x:copy(), x) })
    differ(
        "barrier",
        "allgather",
        odd_one(function()
            mpi.allgather(x)
        end, mpi.barrier)
    )
    same(x, tn.ones(2))
end)

case(function() -- a bad argument on one rank
    local x, freed = tn.ones(2), tn.ones(2)
    freed:free()
    local function refused(text, fn, bad)
        raises(("on rank %d, "):format(last), fn, odd_one(bad, x))
        raises(text, fn, odd_one(bad, x))
    end
    refused("read-only", mpi.allreduce_, x:readonly())
    refused("read-only", mpi.broadcast_, x:readonly())
    refused("freed", mpi.allgather, freed)
    refused("x.a[1]: ", mpi.allreduce_, { a = { freed } })
    refused("x.lr is a number", mpi.allreduce_, { lr = 1 })
    refused("has a table as a key", mpi.broadcast_, { [{}] = x })
    refused("x must be a tensor or a table of tensors, got nil", mpi.allreduce_, nil)
    raises('got "product"', mpi.allreduce_, x, odd_one("product"))
    raises("root must be a whole number from 0 to " .. last, mpi.broadcast_, x, odd_one(size))
    raises("expected at most 0 arguments, got 1", mpi.barrier, 1)
    same(x, tn.ones(2))
end)

case(function() -- too little memory on one rank
    local x = tn.ones(2 ^ 18)
    local function limited(fn, ...)
        collectgarbage()
        local before = tn.configure({ memory_limit = odd_one(tn.memory().live + 1000) })
        raises("not enough memory", fn, ...)
        tn.configure(before)
    end
    limited(mpi.allreduce_, x)
    limited(mpi.allgather, x)
    if rank == 0 then
        mpi.send(x, last)
    elseif rank == last then
        limited(mpi.receive, 0)
        same(mpi.receive(0), x)
    end
end)

case(function() -- messages
    local large = tn.arange(2 ^ 20 + 3)
    same(in_a_ring(large + rank), large + (rank - 1) % size)
    if rank == 0 then
        mpi.send(large, last)
        mpi.send(2, last)
    end
    mpi.barrier()
    if rank == last then
        same(mpi.receive(0), large)
        same(mpi.receive(0):item(), 2)
    end
    raises("mpi.send: rank " .. rank .. " is this rank", mpi.send, large, rank)
    raises("is this rank", mpi.receive, rank)
    each({ { -1, size, 0.5, 0 / 0, "1" } }, function(bad)
        raises("rank must be a whole number from 0 to " .. last, mpi.send, large, bad)
        raises("rank must be a whole number", mpi.receive, bad)
    end)
end)

case(function() -- tn.fuse
    local n = 5000
    local step = tn.fuse(function(x)
        local before = x * 2
        x:add_(1)
        local total = mpi.allreduce_({ x, x * 3 })[2] + x
        return before, total, mpi.allgather(x + rank) + 1, in_a_ring(x * rank) + 1
    end)
    each({ { 16000, pieces.bytes } }, function(bytes)
        with_pieces_of(bytes, function()
            local sum = reduced("sum", { n }) + size
            local before, total, gathered, passed = step(sample(rank, { n }))
            same(before, sample(rank, { n }) * 2)
            same(total, sum * 4)
            same(gathered[size], sum + size)
            same(passed, sum * ((rank - 1) % size) + 1)
        end)
    end)
end)

case(function() -- tn.grad
    local gradient = tn.grad(function(x)
        raises("stop_gradient", mpi.allreduce_, { odd_one(x, tn.ones(2)) })
        raises("stop_gradient", mpi.broadcast_, x)
        raises("stop_gradient", mpi.allgather, x)
        raises("stop_gradient", mpi.send, x, (rank + 1) % size)
        return tn.multiply(x, mpi.allreduce_(tn.ones(2))):sum()
    end)
    same(gradient(tn.ones(2)), tn.full({ 2 }, size))
end)

local threads = tn.info().threads
raises("mpi.rank: it works only inside mpi.run", mpi.rank)
raises("fn must be a function", mpi.run)
local first, second, third = mpi.run(function(argument)
    rank, size, last = mpi.rank(), mpi.size(), mpi.size() - 1
    local shared = math.max(1, math.floor(threads / size))
    same(tn.info().threads, os.getenv("MOONTENSOR_THREADS") and threads or shared)
    raises("MPI starts only once", mpi.run, print)
    for _, fn in ipairs(cases) do
        fn()
    end
    return argument, nil, 3
end, 1)
assert(first == 1 and second == nil and third == 3)
same(tn.info().threads, threads)
raises("mpi.barrier: it works only inside mpi.run", mpi.barrier)
raises("MPI starts only once", mpi.run, print)
io.write(("rank %d of %d passed\n"):format(rank, size))
