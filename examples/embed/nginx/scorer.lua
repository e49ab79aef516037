-- Answers {"features": [...]} with {"class": n, "probabilities": [...]} from a two-layer network.
-- luacheck: globals ngx
local json = require "cjson"
local tn = require "moontensor"

local scorer = {}
local model

function scorer.load(path)
    -- nginx has a process for each core already.
    tn.configure { threads = 1, memory_limit = 64 * 2 ^ 20 }
    model = tn.load(path, { mmap = true })
end

local function score(body)
    local features = tn.tensor(json.decode(body).features, "float32")
    local hidden = tn.nn.relu(tn.nn.linear(features, model["hidden.weight"], model["hidden.bias"]))
    local probabilities = tn.nn.softmax(tn.nn.linear(hidden, model["output.weight"]))
    return json.encode { class = probabilities:argmax(), probabilities = probabilities:totable() }
end

function scorer.answer()
    ngx.req.read_body()
    -- The scope frees the request's tensors at once, on error too.
    local ok, reply = pcall(tn.scope, score, ngx.req.get_body_data() or "")
    ngx.status = ok and ngx.HTTP_OK or ngx.HTTP_BAD_REQUEST
    -- A client has no business with the file name that an error begins with.
    reply = (ok and reply or json.encode { error = (reply:gsub("^.-:%d+: ", "")) }) .. "\n"
    ngx.header.content_length = #reply
    ngx.print(reply)
end

return scorer
