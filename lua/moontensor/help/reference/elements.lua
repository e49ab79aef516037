return {
    title = "Elements, bytes and printing",
    entries = {
        {
            name = "Tensor:get",
            params = "...: integer",
            returns = "number|boolean|Tensor",
            text = "The element at one index for each axis. A complex one comes as a tensor "
                .. "with no axes.",
            example = "tn.tensor{{1, 2}, {3, 4}}:get(2, -1)",
            shows = "4",
            differs = "Indices and axes count from 1 everywhere. A 64-bit integer that a Lua "
                .. "number cannot hold raises.",
        },
        {
            name = "Tensor:set",
            params = "...: number|boolean|string|Tensor",
            returns = "nil",
            text = "Writes the last argument at one index for each axis.",
            example = [[
local t = tn.zeros(3)
t:set(2, 5)
t]],
            shows = "tensor({0, 5, 0}, shape=(3), dtype=float64)",
        },
        {
            name = "Tensor:get_string",
            params = "...: integer",
            returns = "string",
            text = "An element as exact decimal text, for 64-bit integers that a Lua number "
                .. "cannot hold.",
            example = 'tn.tensor({"9007199254740993"}, "int64"):get_string(1)',
            shows = "9007199254740993",
        },
        {
            name = "Tensor:len",
            params = "axis?: integer",
            returns = "integer",
            text = "The length of an axis, without making a shape table. #t is the length of"
                .. " the first.",
            example = "tn.zeros{2, 3}:len(2)",
            shows = "3",
        },
        {
            name = "item",
            params = "x: Tensor",
            returns = "number|boolean, number?",
            text = "The only element of a tensor. A complex one gives its real and imaginary"
                .. " parts.",
            example = "tn.tensor{{7}}:item()",
            shows = "7",
        },
        {
            name = "totable",
            params = "x: Tensor",
            returns = "table|number|boolean",
            text = "The elements as nested sequences. A complex one is {re, im}.",
            example = "tn.eye(2):totable()[2][2]",
            shows = "1",
        },
        {
            name = "is_tensor",
            params = "value: any",
            returns = "boolean",
            text = "Whether the value is a tensor, freed or not.",
            example = "tn.is_tensor{1, 2}",
            shows = "false",
        },
        {
            name = "tobytes",
            params = "x: Tensor",
            returns = "string",
            text = "The elements' bytes, in row-major order and the machine's byte order.",
            example = 'tn.tensor({104, 105}, "uint8"):tobytes()',
            shows = "hi",
        },
        {
            name = "frombytes",
            params = "bytes: string",
            options = "dtype: DType, shape: Shape, device: string, exclusive: boolean",
            returns = "Tensor",
            text = "Copies a string that holds exactly the bytes of the shape. The default is "
                .. "one axis of uint8.",
            example = 'tn.frombytes("hi", {dtype = "uint8", shape = {2}})',
            shows = "tensor({104, 105}, shape=(2), dtype=uint8)",
        },
        {
            name = "frombuffer",
            params = "bytes: Tensor",
            options = "dtype: DType, shape: Shape, offset: integer, strides: integer[]",
            returns = "Tensor",
            text = "A typed view within a contiguous uint8 tensor, as writable as that is. "
                .. "The offset and strides are in bytes, and are checked against its length.",
            example = [[
local bytes = tn.arange(5, "uint8")
tn.frombuffer(bytes, {dtype = "uint8", shape = {2}, strides = {4}})]],
            shows = "tensor({0, 4}, shape=(2), dtype=uint8)",
        },
        {
            name = "buffer",
            params = "x: Tensor",
            options = "writable: boolean",
            returns = "Tensor",
            text = "A uint8 view from the first element through the last byte that the "
                .. "strides reach. It is read-only unless asked otherwise. Negative strides "
                .. "raise.",
            example = '#tn.zeros(3, "int32"):buffer()',
            shows = "12",
        },
        {
            name = "storage",
            params = "x: Tensor",
            options = "writable: boolean",
            returns = "Tensor",
            text = "A uint8 view of the whole allocation that x lies in. It is read-only "
                .. "unless asked otherwise.",
            example = '#tn.zeros({2, 3}, "int32")[1]:storage()',
            shows = "24",
        },
        {
            name = "print_options",
            params = "",
            options = "precision: integer, decimals: integer|false, "
                .. "threshold: number, width: number",
            returns = "table",
            text = "Sets how tensors print, and returns the previous settings: the "
                .. "significant digits of a float (6), the number of elements past which the"
                .. " middle is left out (1000), and the columns that a line of elements may "
                .. "fill (80). Whole numbers show in full up to 2^53, or 2^24 in float32. "
                .. "decimals gives every float that many digits after the point instead, until "
                .. "it is false or a precision is set.",
            example = [[
local previous = tn.print_options{precision = 3}
local text = tostring(tn.tensor{math.pi})
tn.print_options(previous)
text]],
            shows = "tensor({3.14}, shape=(1), dtype=float64)",
        },
    },
}
