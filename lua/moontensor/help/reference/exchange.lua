return {
    title = "Exchange",
    entries = {
        {
            name = "to_dlpack",
            params = "x: Tensor",
            options = "copy: boolean, readonly: boolean, legacy: boolean, device: string",
            returns = "Capsule",
            text = "Exports the tensor as a DLPack capsule, which is consumed once. It shares "
                .. "memory unless `copy` is true, sharing is unsafe, or `device` names another "
                .. "device, and `copy = false` forbids a copy. `capsule:pointer()` shows the "
                .. "struct, `capsule:release()` hands it over, and `capsule:name()` tells which "
                .. "struct it is.",
            example = "tn.ones{2}:to_dlpack()",
            shows = "capsule(dltensor_versioned)",
            differs = "A tensor with a negative stride is copied unless `copy` is false, because "
                .. "PyTorch aborts on one.",
        },
        {
            name = "from_dlpack",
            params = "x: any",
            options = "copy: boolean, device: string",
            returns = "Tensor",
            text = "Imports a capsule, a value with a `__dlpack` metamethod, or a Python "
                .. "object. It shares memory unless `copy` is true, the data is unaligned, or "
                .. "`device` names another device. A refused capsule stays unconsumed.",
            example = "tn.from_dlpack(tn.ones{3}:to_dlpack()):sum()",
            shows = "3",
        },
        {
            name = "capsule",
            params = 'pointer: lightuserdata, name: "dltensor_versioned"|"dltensor"',
            returns = "Capsule",
            text = "Takes over a DLPack struct that a C module returned.",
            example = 'tn.capsule(tn.ones{2}:to_dlpack{legacy = true}:release(), "dltensor")',
            shows = "capsule(dltensor)",
        },
        {
            name = "dlpack_device",
            params = "x: Tensor",
            returns = "integer, integer",
            text = "DLPack's device type and device id.",
            example = "(tn.ones{2}:dlpack_device())",
            shows = "1",
        },
        {
            name = "wrap",
            params = "pointer: lightuserdata",
            options = "dtype: DType, shape: Shape, strides: integer[], owner: any, readonly: "
                .. "boolean",
            returns = "Tensor",
            text = "Views foreign memory, and keeps `owner` alive for as long as any view is. "
                .. "`dtype` and `shape` are required, and `strides` are in bytes.",
            example = [[
local t = tn.range(1, 4)
tn.wrap(t:data_ptr(), {dtype = "float64", shape = {2}, owner = t}):sum()]],
            shows = "3",
        },
        {
            name = "data_ptr",
            params = "x: Tensor",
            returns = "lightuserdata",
            text = "The address of the first element, good while the tensor lives.",
            example = [[
local t = tn.ones{2, 2}
t:data_ptr() == t.T:data_ptr()]],
            shows = "true",
        },
        {
            name = "send",
            params = "x: Tensor",
            options = "copy: boolean",
            returns = "string",
            text = "Makes a ticket that any Lua state of this process can redeem once. It "
                .. "shares the tensor's memory, whatever its strides. A loan is copied, and so is "
                .. "wrapped memory unless `copy` is false.",
            example = "tn.receive(tn.send(tn.ones{3})):sum()",
            shows = "3",
        },
        {
            name = "receive",
            params = "ticket: string",
            returns = "Tensor",
            text = "Redeems a ticket from `send`, without a copy.",
            example = [[
local t = tn.zeros{2}
tn.receive(tn.send(t)):fill_(4)
t:sum()]],
            shows = "8",
        },
        {
            name = "discard",
            params = "ticket: string",
            returns = "nil",
            text = "Drops a ticket that will not be received.",
            example = [[
local ticket = tn.send(tn.ones{2})
tn.discard(ticket)
not pcall(tn.receive, ticket)]],
            shows = "true",
        },
    },
}
