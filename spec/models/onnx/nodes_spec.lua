local onnx = require("moontensor.onnx")
local scratch = require("spec.support.scratch")
local support = require("spec.models.onnx.support")
local tn = require("moontensor")

local function tensors_of(places, elements)
    local tensors = {}
    for name, place in pairs(places) do
        local bytes = elements:sub(place[3], place[4])
        tensors[name] = tn.frombytes(bytes, { dtype = place[1], shape = place[2] })
    end
    return tensors
end

local function check_output(actual, wanted, case)
    assert(actual.dtype == wanted.dtype, actual.dtype)
    assert(tostring(actual.shape) == tostring(wanted.shape), tostring(actual.shape))
    if wanted.dtype:find("float") then
        local limits = { rtol = case.rtol, atol = case.atol, equal_nan = true }
        assert(tn.allclose(actual:astype("float64"), wanted:astype("float64"), limits), "differs")
    else
        assert(actual == wanted, "differs")
    end
end

local function check(case, elements, dtypes)
    local model = onnx.load(case.path, { threads = 1 })
    local results = model:run(tensors_of(case.inputs, elements))
    model:free()
    for name, wanted in pairs(tensors_of(case.outputs, elements)) do
        check_output(results[name], wanted, case)
        dtypes[wanted.dtype] = true
    end
end

describe("the node tests of the onnx package", function()
    it("pass wherever ONNX Runtime's Python module passes them", function()
        local folder = scratch.make()
        finally(function()
            scratch.remove(folder)
        end)
        support.generate("node_tests.py", folder)
        local cases = dofile(folder .. "/cases.lua")
        local elements = support.contents(folder .. "/elements")
        local failures, dtypes = {}, {}
        for _, case in ipairs(cases) do
            local ok, message = pcall(check, case, elements, dtypes)
            failures[#failures + 1] = not ok and case.name .. ": " .. tostring(message) or nil
        end
        assert.same({}, failures)
        assert.is_true(#cases > 1300, #cases)
        for _, row in ipairs(require("moontensor.support.dtypes").rows) do
            assert.is_true(dtypes[row.dtype] or row.dtype:find("complex") ~= nil, row.dtype)
        end
    end)
end)
