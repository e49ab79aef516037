-- moontensor: tensors for Lua. The C core holds most functions, and the parts listed here the rest.
-- A part loads when one of its functions is first called. That makes `require` quick, and keeps
-- small the heap that every collection has to walk.
local core = require("moontensor.core")
local load_part = require("moontensor.support.parts")

local tn, internal, error = core.module, core.internal, error

-- Test runners and live reloading clear package.loaded, but the core lasts as long as the state.
if internal.is_assembled then
    return tn
end

-- A name after a colon is a method too.
local PARTS = {
    ["functions.fft"] = "fft.fftfreq fft.fftshift fft.ifftshift fft.rfftfreq",
    ["functions.files"] = "decode :encode"
        .. (internal.is_sandboxed and "" or " load load_csv mmap save save_csv"),
    fuse = "fuse :map",
    ["help.pages"] = "help",
    ["functions.linalg.einsum"] = "einsum",
    ["functions.linalg.matrices"] = "linalg.matrix_power linalg.matrix_rank linalg.pinv linalg.trace",
    ["functions.linalg.norms"] = "linalg.matrix_norm linalg.vector_norm",
    ["functions.linalg.products"] = [[:dot :tensordot :vecdot linalg.cross linalg.outer linalg.tensordot
        linalg.vecdot]],
    ["functions.manipulation"] = [[:broadcast_arrays :diff :meshgrid :repeat_interleave :roll :split :tile
        :unstack]],
    ["functions.nn"] = "nn.batch_norm nn.embedding nn.interpolate nn.linear",
    ["functions.padding"] = ":pad",
    ["plot.describe"] = ":describe",
    ["plot.draw"] = "plot.histogram plot.image plot.line plot.scatter",
    printing = "print_options",
    ["functions.sets"] = ":isin :unique_all :unique_counts :unique_inverse :unique_values",
    ["functions.statistics"] = ":convolve :corrcoef :cov :histogram :interp :median :quantile",
    ["functions.triangles"] = ":diag :tril :triu",
}

for part, names in internal.next_pair, PARTS do
    for colon, name in names:gmatch("(:?)(%S+)") do
        internal.announce(name, colon == ":", "moontensor." .. part, load_part)
    end
end
tn.linalg.matrix_transpose = tn.matrix_transpose

---@param tensor any
---@return string
function core.metatable.__tostring(tensor)
    return load_part("moontensor.printing", "tostring")(tensor)
end

---@param name string a key that tensors lack
---@return string?
function internal.suggest(name)
    return load_part("moontensor.help.advice").for_tensor(name)
end

for _, prefix in ipairs({ "", "fft.", "linalg.", "nn.", "plot.", "random." }) do
    setmetatable(prefix == "" and tn or tn[prefix:sub(1, -2)], {
        __index = function(_, key)
            local message = load_part("moontensor.help.advice").for_module(prefix, key)
            return message and error(message, 2)
        end,
    })
end

require("moontensor.fastpath")

internal.is_assembled = true
return tn
