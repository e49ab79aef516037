-- A short form of examples/training/fashion.lua. spec/mpi/fashion_spec.lua runs it on several
-- ranks.
local tn = require("moontensor")
local child = require("spec.support.child")
local scratch = require("spec.support.scratch")

describe("the example that trains on Fashion-MNIST", function()
    local folders

    local function run(folder, arguments)
        local lua = assert(os.getenv("MOONTENSOR_TEST_LUA"), "run this with `make test-models`")
        local command = "%s examples/training/fashion.lua %s %s"
        local output, status = child.shell(command:format(lua, child.quote(folder), arguments))
        assert(status == 0, output)
        return output, (tn.load(folder .. "/fashion.safetensors"))
    end

    before_each(function()
        folders = { scratch.make(), scratch.make() }
    end)

    after_each(function()
        scratch.remove(folders[1])
        scratch.remove(folders[2])
    end)

    it("learns, shows its progress and plots the loss", function()
        local output, checkpoint = run(folders[1], "300")
        local percent = tonumber(output:match("([%d.]+)%% right on the test set"))
        assert(percent > 85.5, output)
        -- It scores nearly as well if one convolution never learns, so that is checked apart.
        for name, tensor in pairs(checkpoint) do
            assert(not name:find("^exp_avg_sq") or tensor:mean() > 1e-12, name .. " stayed 0")
        end
        assert.matches("\rstep 150 of 300, loss 0%.%d+", output)
        local plot = assert(io.open(folders[1] .. "/loss.svg"))
        assert.matches("<svg.*Fashion%-MNIST", plot:read("*a"))
        plot:close()
    end)

    it("resumes with the bits of an unbroken run", function()
        local _, unbroken = run(folders[1], "20")
        run(folders[2], "20 13")
        local output, resumed = run(folders[2], "20")
        assert.is_nil(output:find("step 10 of"), output)
        assert.equal(20, resumed.step:item())
        assert.is_true(pcall(assert.same, unbroken, resumed), "the checkpoints differ")
    end)
end)
