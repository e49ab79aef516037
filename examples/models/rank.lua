-- Prints the lines of a file that are nearest in meaning to a query.
package.path = arg[0]:gsub("[^/\\]*$", "?.lua;", 1) .. package.path
local minilm = require("minilm")

local engine = arg[1] == "--onnx" and table.remove(arg, 1) and "onnx" or "nn"
if #arg ~= 3 then
    io.stderr:write("Usage: rank.lua [--onnx] MODEL_FOLDER FILE QUERY\n")
    os.exit(2)
end
local folder, path, query = arg[1], arg[2], arg[3]

local lines = {}
for line in assert(io.open(path)):lines() do
    lines[#lines + 1] = line:match("%S") and line
end

local embed = minilm.load(folder, engine)
local scores, rows = embed(lines):matmul(embed({ query })[1]):topk(math.min(5, #lines))
for rank = 1, #rows do
    print(("%6.3f  %s"):format(scores[rank], lines[rows[rank]]))
end
