local tn = require("moontensor")
local child = require("spec.support.child")
local expect = require("spec.support.expect")

local nn = tn.nn

describe("layers beside the libraries that models come from", function()
    local made

    setup(function()
        local python = assert(os.getenv("MOONTENSOR_PYTHON"), "run this with `make test-models`")
        local stem = os.tmpname()
        local path = stem .. ".npz"
        local text, status = child.shell(
            ("%s spec/models/layers.py %s"):format(child.quote(python), child.quote(path))
        )
        made = status == 0 and tn.load(path)
        os.remove(path)
        os.remove(stem)
        assert(made, text)
    end)

    it("turn features as Llama and GPT-J do", function()
        expect.same(nn.rotary_embedding(made.x, made.positions, { theta = 5e5 }), made.llama, 5e-5)
        expect.same(
            nn.rotary_embedding(made.x, made.positions, { interleaved = true }),
            made.gptj,
            5e-5
        )
    end)

    it("resize a photo to within one level of Pillow", function()
        local photo, count = made.photo:permute_dims({ 3, 1, 2 }):expand_dims(1), 0
        for name, wanted in pairs(made) do
            local mode, height, width = name:match(" (%l+) (%d+) (%d+)$")
            if mode then
                local size = { tonumber(height), tonumber(width) }
                local resized = nn.interpolate(photo, size, { mode = mode, antialias = true })
                expect.tensor(resized[1], "uint8", wanted.shape)
                local worst = (resized:astype("int16") - wanted):abs():max()
                assert(worst <= 1, name .. " differs by " .. worst)
                count = count + 1
            end
        end
        assert.equal(8, count)
    end)
end)
