-- The bridge on Debian's own Python, whose NumPy has only the legacy struct in Debian 12. It needs
-- other packages than the peers do, so `make test-debian-python` runs it by name.
local dtypes = require("spec.support.dtypes")
local expect = require("spec.support.expect")
local py = require("moontensor.python")
local support = require("spec.exchange.support")
local tn = require("moontensor")

py.start({ executable = "/usr/bin/python3" })
local np = py.import("numpy")

describe("Debian's NumPy", function()
    it("views a tensor of every dtype that it has, and can write to it", function()
        for _, dtype in ipairs(dtypes.all) do
            if dtype ~= "bfloat16" and not dtype:find("^float8") then
                local t = tn.range(0, 5):reshape(2, 3):astype(dtype).T
                local array = np.asarray(t)
                assert.same({ dtype, t:tobytes() }, { array.dtype.name, array.tobytes() })
                array.fill(1)
                expect.same(t, tn.ones_like(t))
            end
        end
    end)

    it("views a read-only tensor, and copies or converts when asked", function()
        local t = tn.range(1, 2):readonly()
        assert.equal(support.address(t), np.asarray(t).ctypes.data)
        assert.is_false(np.asarray(t).flags.writeable)
        np.array(t).fill(0)
        assert.equal("[1 2]", tostring(np.asarray(t, "int8")))
    end)

    it("takes an empty tensor", function()
        for _, take in ipairs({ np.asarray, np.from_dlpack }) do
            assert.equal("(0, 3)", tostring(take(tn.zeros({ 0, 3 })).shape))
        end
    end)

    it("gives arrays that stay writable", function()
        local array = np.ones(2)
        tn.from_dlpack(array):mul_(3)
        assert.equal(6, array.sum())
    end)
end)
