-- Random changes to a string of bytes.
local little_endian = require("spec.files.support").little_endian

-- Deflate cannot make this many bytes fill the host's memory, so a parser has no excuse to.
local LONGEST = 2000

local NUMERALS = {}
for numeral in
    ([[0 1 2 3 4 7 8 16 32 33 64 255 256 65535 65536 2147483647 2147483648 4294967295 4294967296
    9007199254740991 9007199254740992 9007199254740993 2305843009213693952 4611686018427387904
    9223372036854775807 9223372036854775808 18446744073709551615 18446744073709551616 -1 -2 -0
    -2147483648 -4611686018427387904 -9223372036854775808 1e308 1e999 0.5 00]]):gmatch("%S+")
do
    NUMERALS[#NUMERALS + 1] = numeral
end

local FIELDS = { "\0", "\127", "\128", "\255" }
for _, width in ipairs({ 2, 4, 8 }) do
    FIELDS[#FIELDS + 1] = ("\255"):rep(width)
    FIELDS[#FIELDS + 1] = ("\255"):rep(width - 1) .. "\127"
    FIELDS[#FIELDS + 1] = ("\0"):rep(width - 1) .. "\128"
    FIELDS[#FIELDS + 1] = ("\0"):rep(width)
end

local function short_length(rng)
    return rng:integer(1, 2 ^ rng:integer(0, 6))
end

local function excerpt(text, rng)
    local first = rng:integer(1, math.max(#text, 1))
    return text:sub(first, first + short_length(rng) - 1)
end

local function overwrite(piece)
    return piece, #piece
end

-- Each is given {rng=, words=, input=, other=, rest=}, where `rest` is the input from some place
-- on. It gives what to put there, and how many bytes that replaces.
local EDITS = {
    function(edit)
        return overwrite(string.char(edit.rng:integer(0, 255)))
    end,
    function(edit)
        return string.char(edit.rng:integer(32, 126)), edit.rng:integer(0, 1)
    end,
    function(edit)
        return overwrite(string.char(((edit.rest:byte() or 0) + edit.rng:integer(-4, 4)) % 256))
    end,
    function(edit)
        return overwrite(edit.rng:choice(FIELDS))
    end,
    function(edit)
        return overwrite(little_endian(edit.rng:integer(0, #edit.input), 2))
    end,
    function(edit)
        return "", short_length(edit.rng)
    end,
    function(edit)
        return edit.rng:choice(edit.words), 0
    end,
    function(edit)
        return overwrite(edit.rng:choice(edit.words))
    end,
    function(edit)
        local before, word = edit.rest:match("^(%W*)(%w*)")
        return before .. edit.rng:choice(edit.words), #before + #word
    end,
    function(edit)
        local before, digits = edit.rest:match("^(%D*)(%d*)")
        return before .. edit.rng:choice(NUMERALS), #before + #digits
    end,
    function(edit)
        local before, digits = edit.rest:match("^(%D*)(%d*)")
        return before .. edit.rng:integer(0, 9), #before + #digits
    end,
    function(edit)
        return edit.rest:sub(1, edit.rng:integer(1, 8)):rep(short_length(edit.rng)), 0
    end,
    function(edit)
        return excerpt(edit.rng:choice({ edit.input, edit.other }), edit.rng), 0
    end,
    function(edit)
        return edit.other:sub(#edit.other + 1 - edit.rng:integer(0, #edit.other)), #edit.rest
    end,
}

return function(input, rng, words, corpus)
    for _ = 1, rng:choice({ 1, 1, 1, 2, 2, 3, 6 }) do
        local kept = rng:integer(0, #input)
        local rest, other = input:sub(kept + 1), rng:choice(corpus)
        local edit = { rng = rng, words = words, input = input, other = other, rest = rest }
        local piece, replaced = rng:choice(EDITS)(edit)
        input = (input:sub(1, kept) .. piece .. rest:sub(replaced + 1)):sub(1, LONGEST)
    end
    return input
end
