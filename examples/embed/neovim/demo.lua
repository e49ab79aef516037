-- Usage: nvim --headless --clean -S examples/embed/neovim/demo.lua
-- Runs `:Similar` in a buffer of 1,000 lines, and checks it against a search in plain Lua.
-- luacheck: read globals vim
local tn = require "moontensor"

local COUNT, WIDTH = 4, 512
local WHO =
    "A heron,The baker,My aunt,An owl,The pilot,A fox,Our neighbour,The judge,A child,Nobody"
local DOES = "paints,forgets,carries,measures,sells,repairs,hides,admires,borrows,throws"
local WHAT = "a violin,the map,six lemons,an umbrella,the gate,a clock,wet socks,a kite,soup,ink"

local function sentences()
    local lines = {}
    for who in WHO:gmatch("[^,]+") do
        for does in DOES:gmatch("[^,]+") do
            for what in WHAT:gmatch("[^,]+") do
                lines[#lines + 1] = ("%s %s %s"):format(who, does, what)
            end
        end
    end
    return lines
end

-- A unit vector of hashed letter trigrams, which needs no model. by_meaning.lua uses one.
local function trigrams(text)
    local bytes = tn.frombytes((" " .. text .. "  "):lower()):astype("int64")
    local first, second, third = bytes[{ { 1, -3 } }], bytes[{ { 2, -2 } }], bytes[{ { 3 } }]
    local buckets = (first * 961 + second * 31 + third) % WIDTH + 1
    local counts = tn.zeros(WIDTH, "float32"):index_add_(buckets, 1)
    return counts:div_(tn.linalg.vector_norm(counts))
end

local function scores_by_hand(lines, query)
    local wanted = trigrams(query):totable()
    return vim.tbl_map(function(line)
        local score = 0
        for k, value in ipairs(trigrams(line):totable()) do
            score = score + value * wanted[k]
        end
        return score
    end, lines)
end

local function main()
    local similar = dofile(vim.fn.expand("<sfile>:p:h") .. "/similar.lua")
    local lines = sentences()
    vim.api.nvim_buf_set_lines(0, 0, -1, true, lines)
    similar.setup(function(texts)
        return tn.stack(vim.tbl_map(trigrams, texts))
    end, COUNT)
    vim.cmd("437")
    vim.cmd("Similar")

    local found = vim.fn.getqflist()
    local scores = scores_by_hand(lines, lines[437])
    local ranked = vim.deepcopy(scores)
    table.sort(ranked)
    assert(#found == COUNT and found[1].lnum == 437)
    for k, item in ipairs(found) do
        io.write(("line %4d  %s\n"):format(item.lnum, item.text))
        assert(math.abs(scores[item.lnum] - ranked[#ranked + 1 - k]) < 1e-5, "not the nearest")
    end
end

local ok, message = xpcall(main, debug.traceback)
if not ok then
    io.stderr:write(message, "\n")
end
vim.cmd(ok and "quitall!" or "cquit")
