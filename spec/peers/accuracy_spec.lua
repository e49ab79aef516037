-- NumPy installs tables of correctly rounded results, each with the error that it allows itself.
local child = require("spec.support.child")

local function table_folder()
    local python = assert(os.getenv("MOONTENSOR_PYTHON"), "run this with `make test-peers`")
    local output, status =
        child.shell(child.quote(python) .. " -c 'import numpy; print(numpy.__path__[0])'")
    assert(status == 0, output)
    return output:gsub("%s+$", "") .. "/_core/tests/data"
end

describe("NumPy's accuracy tables", function()
    local folder = table_folder()
    local paths = child.shell("ls " .. child.quote(folder) .. "/umath-validation-set-*.csv")
    local source = ("require('spec.peers.accuracy')(%q)"):format(paths)

    -- A level that the processor lacks falls back to its best.
    for _, level in ipairs({ "baseline", "avx2", "avx512" }) do
        for _, sleef in ipairs({ "", "none" }) do
            it(("pass at level %s with MOONTENSOR_SLEEF=%s"):format(level, sleef), function()
                local report =
                    child.output(source, { MOONTENSOR_ISA = level, MOONTENSOR_SLEEF = sleef })
                local checked, library = report:match("^(%d+) results checked with (.*)\n$")
                assert(checked and tonumber(checked) > 20000, report)
                assert.are_not.equal(sleef == "none" and "SLEEF" or "libm", library)
            end)
        end
    end
end)
