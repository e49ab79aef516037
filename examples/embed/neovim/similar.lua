-- A Neovim plugin: `:Similar some words` puts the lines most like those words in the quickfix list.
-- With no words it takes the cursor's line.
-- The index is a mapped file with a row for each line, so it costs the editor's Lua heap nothing.
-- luacheck: read globals vim
local tn = require "moontensor"

-- Gives a function that returns the current buffer's index, made anew if the buffer has changed.
local function indexer(embed)
    local path, index, indexed_version = vim.fn.tempname() .. ".npy", nil, nil
    return function()
        local version = vim.fn.bufnr() .. ":" .. vim.b.changedtick
        if version ~= indexed_version then
            tn.save(path, embed(vim.api.nvim_buf_get_lines(0, 0, -1, true)))
            index, indexed_version = tn.load(path, { mmap = true }), version
        end
        return index
    end
end

local similar = {}

---@param embed fun(texts: string[]): Tensor gives a row of length 1 for each text
---@param count integer how many lines to list
function similar.setup(embed, count)
    local current_index = indexer(embed)
    vim.api.nvim_create_user_command("Similar", function(command)
        local query = command.args ~= "" and command.args or vim.api.nvim_get_current_line()
        local index = current_index()
        local scores, lines = index:matmul(embed({ query })[1]):topk(math.min(count, #index))
        local items = {}
        for k, line in ipairs(lines:totable()) do
            local text = ("%.4f %s"):format(scores[k], vim.fn.getline(line))
            items[k] = { bufnr = vim.fn.bufnr(), lnum = line, text = text }
        end
        vim.fn.setqflist(items)
        vim.cmd("copen | wincmd p")
    end, { nargs = "?" })
end

return similar
