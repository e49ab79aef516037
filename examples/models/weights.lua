-- Finds the files of a downloaded model.
local weights = {}

---The path of a file in a model's folder. Raises if it cannot be read.
---@param folder string
---@param name string
---@return string
function weights.path(folder, name)
    local path = folder .. "/" .. name
    local file, problem = io.open(path, "rb")
    if not file then
        error(problem .. ". Name the model's folder; `make weights` downloads it.", 0)
    end
    file:close()
    return path
end

return weights
