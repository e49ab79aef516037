-- Usage: nvim --headless --clean -S examples/embed/neovim/demo.lua
-- Runs `:Similar` in a buffer of 1,000 lines, and checks it against a search in plain Lua.
-- luacheck: read globals vim
local COUNT = 4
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

local function scores_by_hand(embed, lines, query)
    local wanted = embed(query):totable()
    return vim.tbl_map(function(line)
        local score = 0
        for k, value in ipairs(embed(line):totable()) do
            score = score + value * wanted[k]
        end
        return score
    end, lines)
end

local function main()
    local similar = dofile(vim.fn.expand("<sfile>:p:h") .. "/similar.lua")
    local lines, path = sentences(), vim.fn.tempname() .. ".npy"
    vim.api.nvim_buf_set_lines(0, 0, -1, true, lines)
    similar.write_index(path)
    similar.setup(path, COUNT)
    vim.cmd("437")
    vim.cmd("Similar")

    local found = vim.fn.getqflist()
    local scores = scores_by_hand(similar.embed, lines, lines[437])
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
