-- Nothing writes to a frozen or read-only tensor, and nothing aliases an exclusive one. The sweeps
-- call whatever functions the module has, so that a new one is covered without being listed.
local core = require("moontensor.core")
local expect = require("spec.support.expect")
local peer = require("dlpack_peer")
local runtime = require("spec.support.runtime")
local support = require("spec.exchange.support")
local tn = require("moontensor")

local dl = runtime.is_luajit and require("moontensor.ffi")

local VALUES = { { 4, 3 }, { 2, 1 } }

local function matrix()
    return tn.tensor(VALUES)
end

local function imported_readonly()
    local fields = { shape = { 2, 2 }, code = 2, bits = 64, flags = support.READ_ONLY }
    fields.bytes = matrix():tobytes()
    return support.import(fields)
end

local function wrapped_readonly()
    local owner = matrix()
    return tn.wrap(
        owner:data_ptr(),
        { dtype = "float64", shape = { 2, 2 }, owner = owner, readonly = true }
    )
end

-- Lists of arguments that between them suit most methods.
local function argument_lists()
    local other, mask = tn.full({ 2, 2 }, 7), tn.ones({ 2, 2 }, "bool")
    return {
        {},
        { 1 },
        { 7 },
        { 1, 1 },
        { 1, 2 },
        { 1, 1, 2 },
        { 7, 9 },
        { other },
        { mask, 7 },
        { { 2, 2 } },
        { { 2, 1 } },
        { { 4 } },
        { "float64" },
        { "int64" },
        { { writable = true } },
        { { copy = false } },
    }
end

-- Calls `visit` with the name and the results of every call of a method that succeeds.
local function sweep(make, visit)
    local count = 0
    for name, method in pairs(core.methods) do
        for _, arguments in ipairs(argument_lists()) do
            local t = make()
            local results = { pcall(method, t, runtime.unpack(arguments)) }
            if results[1] then
                count = count + 1
                visit(name, t, results[2], results[3])
            end
        end
    end
    assert.is_true(count > 100)
end

-- The tensors that a result leads to.
local function tensors_in(name, result, found)
    if tn.is_tensor(result) then
        found[#found + 1] = result
    elseif getmetatable(result) == "moontensor.Capsule" then
        found[#found + 1] = tn.from_dlpack(result)
    elseif name == "send" and type(result) == "string" then
        found[#found + 1] = tn.receive(result)
    elseif type(result) == "table" then
        for _, item in pairs(result) do
            tensors_in(name, item, found)
        end
    end
    return found
end

local function try_to_overwrite(t)
    pcall(t.fill_, t, t.dtype == "bool" or 100)
end

local PROTECTED = {
    frozen = function()
        return matrix():frozen()
    end,
    ["read-only"] = function()
        return matrix():readonly()
    end,
    ["read-only imported"] = imported_readonly,
    ["read-only wrapped"] = wrapped_readonly,
    ["read-only re-imported"] = function()
        return tn.from_dlpack(matrix():to_dlpack({ readonly = true }))
    end,
    ["frozen received"] = function()
        return tn.receive(tn.send(matrix():frozen()))
    end,
}

for kind, make in pairs(PROTECTED) do
    describe("a " .. kind .. " tensor", function()
        it("raises on every way of writing to it", function()
            local t, other = make(), tn.ones({ 2, 2 })
            local writes = {
                { t.set, t, 1, 1, 0 },
                { t.fill_, t, 0 },
                { t.copy_, t, other },
                { t.add_, t, 1 },
                { t.exp_, t },
                { t.clip_, t, 0, 1 },
                { tn.add, other, other, t },
                { tn.exp, other, { out = t } },
                { tn.sum, other, 1, { out = t[1] } },
                { tn.matmul, other, other, t },
                { t.buffer, t, { writable = true } },
                { t.storage, t, { writable = true } },
                { t.fill_, t:buffer(), 0 },
                { t.fill_, tn.frombuffer(t:buffer(), { dtype = "int64", shape = { 4 } }), 0 },
                { t.fill_, tn.from_dlpack(t), 0 },
                { t.to_dlpack, t, { legacy = true, copy = false } },
                dl and { dl.pointer, t, "double" } or nil,
                dl and { dl.span, t, "double" } or nil,
            }
            local assign = runtime.compile("local t, key = ...; t[key] = 0")
            for _, key in ipairs({ 1, { 1, 1 }, { {} }, other:gt(0), tn.tensor({ 1 }, "int64") }) do
                writes[#writes + 1] = { assign, t, key }
            end
            writes[#writes + 1] = { assign, t[1], 1 }
            for i, write in ipairs(writes) do
                local ok, message = pcall(runtime.unpack(write))
                assert(not ok, "write " .. i .. " succeeded")
                assert(message:find("read-only", 1, true) or message:find("frozen"), message)
            end
            expect.values(t, VALUES)
        end)

        it("is changed by no method, nor through any result of one", function()
            sweep(make, function(name, t, ...)
                assert(name:sub(-1) ~= "_" and name ~= "set", name .. " did not raise")
                for _, result in ipairs(tensors_in(name, { ... }, {})) do
                    try_to_overwrite(result)
                end
                assert(name == "free" or t == matrix(), name .. " let the tensor change")
            end)
        end)

        it("is exported with the read-only flag", function()
            local t = make()
            local fields = support.export(t, { copy = false })
            assert.same({ support.READ_ONLY, support.address(t) }, { fields.flags, fields.address })
        end)
    end)
end

describe("a frozen tensor", function()
    it("stays frozen through a ticket, but not through DLPack", function()
        local t = matrix():frozen()
        assert.is_true(tn.receive(tn.send(t)).is_frozen)
        for _, imported in ipairs({ tn.from_dlpack(t:to_dlpack()), tn.from_dlpack(t) }) do
            assert.is_false(imported.is_frozen)
            assert.equal(t:data_ptr(), imported:data_ptr())
        end
    end)
end)

describe("an exclusive tensor", function()
    local function make()
        return tn.exclusive(matrix())
    end

    it("raises on every export, ticket and pointer", function()
        local x = make()
        local aliases = {
            { x.to_dlpack, x },
            { x.to_dlpack, x, { legacy = true, readonly = true } },
            { tn.from_dlpack, x },
            { tn.send, x },
            { x.data_ptr, x },
            { x.alias, x },
            { x.buffer, x },
        }
        for _, name in ipairs(dl and { "to_managed", "to_legacy", "to_dltensor" } or {}) do
            aliases[#aliases + 1] = { dl[name], x }
        end
        for _, name in ipairs(dl and { "pointer", "span" } or {}) do
            aliases[#aliases + 1] = { dl[name], x, "const double" }
        end
        for _, alias in ipairs(aliases) do
            expect.raises(function()
                alias[1](runtime.unpack(alias, 2))
            end, "exclusive")
        end
        expect.values(x:into_tensor(), VALUES)
    end)

    it("is exported and sent as a copy, when one is asked for", function()
        local x = make()
        local exported = tn.from_dlpack(x:to_dlpack({ copy = true }))
        local received = tn.receive(tn.send(x, { copy = true }))
        x:fill_(0)
        expect.values(exported, VALUES)
        expect.values(received, VALUES)
    end)

    it("is aliased by no result of any method", function()
        sweep(make, function(name, x, ...)
            for _, result in ipairs(tensors_in(name, { ... }, {})) do
                if x.is_valid and result.is_valid and not rawequal(result, x) then
                    local before = result:tobytes()
                    x:fill_(-77)
                    assert(result:tobytes() == before, name .. " gave an alias")
                end
            end
        end)
    end)

    it("lends a view whose exports and tickets are copies", function()
        local x, copies = make(), nil
        x:borrow(function(loan)
            assert.equal(support.IS_COPIED, support.export(loan[1]).flags)
            copies =
                { tn.from_dlpack(loan:to_dlpack()), tn.from_dlpack(loan), tn.receive(loan:send()) }
            for _, share in ipairs({ tn.to_dlpack, tn.from_dlpack, tn.send }) do
                expect.raises(function()
                    share(loan, { copy = false })
                end, "copy is false", "loan")
            end
            peer.write(support.address(loan), tn.zeros({ 4 }):tobytes())
        end)
        expect.values(x, { { 0, 0 }, { 0, 0 } })
        for _, copy in ipairs(copies) do
            expect.values(copy, VALUES)
        end
    end)

    it("lends a view that cannot be exported once the loan has ended", function()
        local kept
        make():borrow(function(loan)
            kept = loan
        end)
        for _, share in ipairs({ tn.to_dlpack, tn.from_dlpack, tn.send, tn.data_ptr }) do
            expect.raises(function()
                share(kept)
            end, "loan has ended")
        end
    end)
end)
