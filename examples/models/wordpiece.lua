-- WordPiece, the tokenizer of uncased BERT models. Ids count from 0, as the models do.
local words = require("words")

local LONGEST_WORD = 100 -- characters
local MARKERS = { CLS = true, MASK = true, PAD = true, SEP = true, UNK = true }

local function read_vocabulary(path)
    local vocabulary, id = {}, 0
    for piece in io.lines(path) do
        vocabulary[piece], id = id, id + 1
    end
    assert(vocabulary["[CLS]"], path .. " is not the vocabulary of a BERT model")
    return vocabulary
end

-- Takes the longest known piece, again and again. Gives nil if some part has no piece.
local function spell(word, vocabulary)
    local _, characters = word:gsub("[^\128-\191]", "")
    if characters > LONGEST_WORD then
        return nil
    end
    local ids, prefix, first, last = {}, "", 1, #word
    while first <= last do
        local id = vocabulary[prefix .. word:sub(first, last)]
        if id then
            ids[#ids + 1], prefix, first, last = id, "##", last + 1, #word
        else
            last = last - 1
        end
    end
    return first > #word and ids or nil
end

-- As `words`, but a marker such as [MASK] stays whole.
local function words_and_markers(text)
    local list, first = {}, 1
    local function add_words(last)
        for _, word in ipairs(words(text:sub(first, last))) do
            list[#list + 1] = word
        end
    end
    for start, name, after in text:gmatch("()%[(%u+)%]()") do
        if MARKERS[name] then
            add_words(start - 1)
            list[#list + 1], first = "[" .. name .. "]", after
        end
    end
    add_words(#text)
    return list
end

local wordpiece = {}

---@param path string a vocab.txt, with a piece on each line
---@param limit integer the most ids to give; the rest of a longer text is left out
---@return fun(text: string): integer[] tokenize
function wordpiece.load(path, limit)
    local vocabulary = read_vocabulary(path)
    local unknown = { vocabulary["[UNK]"] }
    return function(text)
        local ids = { vocabulary["[CLS]"] }
        for _, word in ipairs(words_and_markers(text)) do
            for _, id in ipairs(spell(word, vocabulary) or unknown) do
                ids[math.min(#ids + 1, limit)] = id
            end
        end
        ids[math.min(#ids + 1, limit)] = vocabulary["[SEP]"]
        return ids
    end
end

return wordpiece
