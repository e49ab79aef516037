-- Fuzzing targets for CSV, and for the decimal numbers and dates in its cells.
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
    { header = 2, dates = true, categories = true, na = { "***", -999 } },
    { categories = true, header = true, na = { NA = false }, missing = 0, dtype = "uint8" },
    { dates = { 1 }, categories = { "b" }, na = "-", dtype = "float32" },
    { categories = true },
    { dates = true, header = 3, dtype = "int64", missing = 0 },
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
        'qt,k,v\nUTC,,m\n2024-02-29T12:00:00.5+01:00,"a ""b""",***\n***,c,-999.0\n,N/A,1\n',
        "rk,v\nNA,NA\na,1\nb,\nc,2\nd,3\ne,4\na,5\n",
        "sa;b\n20240229;007\n-;7\n2024-03;x y\n",
        "tk v\nx 1.5\ny 2\n",
        "u# t\n# UTC\n# \n2024-02-29 13:05 -0330\n",
    },
    words = oracles.words(
        ',~;~\t~|~ ~\n~\r\n~\r~"~""~.~-~+~e~E-~%~$~# ~NA~N/A~null~nan~inf~Infinity~true~#DIV/0!'
            .. "~total~sep=~2020~1,5~1.000,5~'=~\0~\26~\194\160~\226\136\146~\239\187\191~\255\254"
            .. "~\254\255~\0\216~\0\220~PK\3\4~\31\139~,000~.000~'000~\226\128\175~2020,2021"
            .. "~***~-999~None~2024-02-29~T12:00~+01:00~Z~01/02/2024~\226\130\172"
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

-- A column's codes first appear in order, and each has a label of its own.
local function check_labels(rows, names, labels)
    for column = 1, rows:len(2) do
        local list, most, seen = labels[column], 0, {}
        for row = 1, list and #rows or 0 do
            local code = rows:get(row, column)
            if code > most then
                local is_new = list[code] and list[code] ~= "" and not seen[list[code]]
                oracles.agree("a new code", { code == most + 1, is_new }, { true, true })
                most, seen[list[code] or ""] = code, true
            end
        end
        oracles.agree("the labels' number", list and #list == most, list and true)
        oracles.agree("labels by name", not (list and names) or labels[names[column]] ~= nil, true)
    end
end

function csv.try(input, traced)
    local options = OPTIONS[((input:byte() or 0) - 97) % #OPTIONS + 1]
    local ok, rows, names, labels =
        oracles.judged("decode", traced(tn.decode, input:sub(2), "csv", options))
    if ok and rows.size > 0 then
        check_round_trip(rows, names)
    end
    if ok and options.categories then
        check_labels(rows, names, labels)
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

local dates = {
    name = "csv-dates",
    seeds = {
        "2024-02-29T23:59:59+05:30",
        "1900-02-28T00:00:00-23:59",
        "0000-12-31T12:30:00+00:00",
    },
    words = oracles.words("0~1~2~3~9~00~12~13~24~29~30~31~59~60~-~+~:~T~Z~.5~ "),
}

local function days_in(year, month)
    local is_leap = year % 400 == 0 or year % 4 == 0 and year % 100 ~= 0
    return ({ 31, is_leap and 29 or 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 })[month] or 0
end

-- The peer counts the days month by month. It gives false for a date that does not exist.
local function seconds_of(fields, sign)
    local year, month, day, hour, minute, second, hours, minutes = (table.unpack or unpack)(fields)
    local time, cycles = hour * 3600 + minute * 60 + second, math.floor(year / 400)
    if day < 1 or day > days_in(year, month) or time > 86400 then
        return false
    end
    local days = (cycles - 5) * 146097 + 10957 + day - 1 -- 2000 began on day 10957
    for index = cycles * 400 * 12, year * 12 + month - 2 do
        days = days + days_in(math.floor(index / 12), index % 12 + 1)
    end
    return math.max(minute, second, minutes) < 60
        and hours < 24
        and days * 86400.0 + time - sign * (hours * 3600 + minutes * 60)
end

local ONE_DATE = { header = false, delimiter = ";", skip = 0, footer = 0, dates = 1 }
local FULL_DATE = "^(%d%d%d%d)%-(%d%d)%-(%d%d)T(%d%d):(%d%d):(%d%d)[+-](%d%d):(%d%d)$"

function dates.try(input, traced)
    local ok, rows = oracles.judged("decode", traced(tn.decode, input, "csv", ONE_DATE))
    local fields = { input:match(FULL_DATE) }
    if #fields > 0 then
        for k, field in ipairs(fields) do
            fields[k] = tonumber(field)
        end
        local wanted = seconds_of(fields, input:sub(20, 20) == "-" and -1 or 1)
        oracles.agree("reading", ok and rows:item(), wanted)
    end
    return ok
end

return { csv, decimals, dates }
