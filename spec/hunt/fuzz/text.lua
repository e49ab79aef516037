-- Fuzzing targets for CSV, and for the decimal numbers in its cells.
local oracles = require("spec.hunt.fuzz.oracles")
local runtime = require("spec.support.runtime")
local tn = require("moontensor")

-- The first byte of an input chooses one of these, counting from "a".
local OPTIONS = {
    {},
    { header = true },
    { header = false },
    { delimiter = ";", decimal = "," },
    { delimiter = " " },
    { decimal = "," },
    { skip = 1, footer = 1 },
    { footer = 0, dtype = "float32" },
    { columns = { -1, 1 } },
    { columns = { "b" }, missing = 0 },
    { dtype = "int64", missing = -1 },
    { dtype = "uint8" },
    { dtype = "bool" },
    { dtype = "float16", decimal = "." },
    { empty_rows = "keep" },
    { empty_rows = "skip", columns = { 2 } },
}

local function utf16(text, pattern)
    return (text:gsub(".", pattern))
end

local csv = {
    name = "csv",
    seeds = {
        "aa,b\n1,2.5\n-3,4e2\n",
        'aTitle,,\r\n\r\n"x ""1""",b,"c\nd"\r\n1,,NA\r\n2,"3",nan\r\nTotal,3,4\r\n\26',
        "a\239\187\191sep=;\nx;y\n1,5;1.234,5\n2,25;7\n",
        "a# x y\n 1.0  2.0\n 3.0 -inf\n",
        "a\255\254" .. utf16("b\t'=c\n1\t2\n", "%0\0"),
        "c" .. utf16("1|2\r3|4\r", "\0%0"),
        "a,0,1\n0,1.5,2\n",
        "gnote\na,b\n1,2\nend\n",
        'ja,B\nx,"1,234"\ny,\n',
        "k9223372036854775807,1e3\n-5,\n",
        "mtrue,0\nFALSE,1\n",
        "ox,y\n1,\n,\n# note\n3,4\n",
        "pn,a,b\nx,1,2\ny,3,4\nz,5,6\nS,9,12.1\n",
        'b"x" "y"\n"1" 1.5 2\n',
    },
    words = oracles.words(
        ',~;~\t~|~ ~\n~\r\n~\r~"~""~.~-~+~e~E-~%~$~# ~NA~N/A~null~nan~inf~Infinity~true~#DIV/0!'
            .. "~total~sep=~2020~1,5~1.000,5~'=~\0~\26~\194\160~\226\136\146~\239\187\191~\255\254"
            .. "~\254\255~\0\216~\0\220~PK\3\4~\31\139~,000~.000~'000~\226\128\175~2020,2021"
    ),
}

local function check_round_trip(rows, names)
    local is_saved, text =
        oracles.judged("encode", pcall(tn.encode, rows, "csv", { header = names }))
    if is_saved then
        local plain =
            { header = names ~= nil, delimiter = ",", skip = 0, footer = 0, dtype = rows.dtype }
        local is_read, again, names_again = pcall(tn.decode, text, "csv", plain)
        local is_same = is_read and tn.array_equal(again, rows, { equal_nan = true })
        oracles.agree("a round trip", { is_same or again, names_again }, { true, names })
    end
end

function csv.try(input, traced)
    local options = OPTIONS[((input:byte() or 0) - 97) % #OPTIONS + 1]
    local ok, rows, names =
        oracles.judged("decode", traced(tn.decode, input:sub(2), "csv", options))
    if ok and rows.size > 0 then
        check_round_trip(rows, names)
    end
    return ok
end

local decimals = {
    name = "csv-numbers",
    seeds = {
        "1.5",
        "-0.000123e+5",
        "9007199254740993",
        "1.7976931348623158e308",
        "2.4703282292062328e-324",
        "2.2250738585072011e-308",
        "1.00000000000000011102230246251565404236316680908203125",
    },
    words = oracles.words("0~5~9~.~-~e~e-~e22~e-30~e300~000000000~999999999~4999999~5000001"),
}

function decimals.mend(input)
    return (input:gsub("[^%d.e+-]", ""))
end

local ONE_CELL = { header = false, delimiter = ";", decimal = ".", skip = 0, footer = 0 }

-- The peer is the C library, which tonumber calls unless the number looks like an integer. LuaJIT
-- has a reader of its own, which gets 0.000000000002305843009213693952e224 wrong.
local function strtod(text)
    if runtime.is_luajit then
        return require("ffi").C.strtod(text, nil)
    end
    return tonumber(text:find("e") and text or text .. "e0")
end

if runtime.is_luajit then
    require("ffi").cdef("double strtod(const char *, char **);")
end

function decimals.try(input, traced)
    local ok, rows = oracles.judged("decode", traced(tn.decode, input, "csv", ONE_CELL))
    local digits, exponent = input:match("^([+-]?%d+%.?%d*)(.*)$")
    if digits and (exponent == "" or exponent:find("^e[+-]?%d%d?%d?%d?$")) then
        local wanted = strtod(input)
        if not ok and math.abs(wanted) >= 2 ^ 53 then
            return false -- too large, or a whole number that would be rounded
        end
        oracles.agree("reading", ok and rows:item() or rows, wanted)
        oracles.agree("writing", ok and tn.decode(tn.encode(rows, "csv"), "csv", ONE_CELL), rows)
    end
    return ok
end

return { csv, decimals }
