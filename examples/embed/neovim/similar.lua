-- A Neovim plugin: `:Similar` lists the lines most like the cursor's in the quickfix list.
-- The index is a mapped file with a row for each line, so it costs the editor's Lua heap nothing.
-- luacheck: read globals vim
local tn = require "moontensor"

local WIDTH = 512

local similar = {}

-- A unit vector of hashed letter trigrams. A real plugin would ask a model.
function similar.embed(text)
    local bytes = tn.frombytes((" " .. text .. "  "):lower()):astype("int64")
    local first, second, third = bytes[{ { 1, -3 } }], bytes[{ { 2, -2 } }], bytes[{ { 3 } }]
    local buckets = (first * 961 + second * 31 + third) % WIDTH + 1
    local counts = tn.zeros(WIDTH, "float32"):index_add_(buckets, 1)
    return counts:div_(tn.linalg.vector_norm(counts))
end

function similar.write_index(path)
    local lines = vim.api.nvim_buf_get_lines(0, 0, -1, true)
    tn.save(path, tn.stack(vim.tbl_map(similar.embed, lines)))
end

function similar.setup(path, count)
    local index = tn.load(path, { mmap = true })
    vim.api.nvim_create_user_command("Similar", function()
        local scores, lines = index:matmul(similar.embed(vim.fn.getline("."))):topk(count)
        local items = {}
        for k, line in ipairs(lines:totable()) do
            local text = ("%.4f %s"):format(scores[k], vim.fn.getline(line))
            items[k] = { bufnr = vim.fn.bufnr(), lnum = line, text = text }
        end
        vim.fn.setqflist(items)
    end, {})
end

return similar
