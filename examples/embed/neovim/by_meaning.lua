-- Usage: MINILM=MODEL_FOLDER nvim -S examples/embed/neovim/by_meaning.lua FILE
-- Gives `:Similar` the MiniLM of examples/models, so that it searches by meaning.
-- luacheck: read globals vim
local here = vim.fn.expand("<sfile>:p:h")
package.path = ("%s/?.lua;%s/../../models/?.lua;%s"):format(here, here, package.path)

local folder = assert(os.getenv("MINILM"), "set MINILM to the folder of all-MiniLM-L6-v2")
require("similar").setup(require("minilm").load(folder), 5)
