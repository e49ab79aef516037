local child = require("spec.support.child")

local support = {}

-- Runs a script of this folder, which writes into `folder`.
function support.generate(script, folder)
    local python = assert(os.getenv("MOONTENSOR_PYTHON"), "run `make test-models`")
    local command = "ORT_DISABLE_TELEMETRY=1 %s -B spec/models/onnx/%s %s"
    local output, status =
        child.shell(command:format(child.quote(python), script, child.quote(folder)))
    assert(status == 0, output)
end

function support.contents(path)
    local file = assert(io.open(path, "rb"))
    local bytes = file:read("*a")
    file:close()
    return bytes
end

return support
