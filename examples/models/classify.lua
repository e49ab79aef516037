-- Names what is in photos, with ResNet-18.
package.path = arg[0]:gsub("[^/\\]*$", "?.lua;", 1) .. package.path
local resnet = require("resnet")
local tn = require("moontensor")
local weights = require("weights")

if #arg < 2 then
    io.stderr:write("Usage: classify.lua MODEL_FOLDER PICTURE...\n")
    os.exit(2)
end

local network, names = resnet.load(arg[1]), {}
for name in io.lines(weights.path(arg[1], "classes.txt")) do
    names[#names + 1] = name
end

for i = 2, #arg do
    local image = resnet.prepare(tn.load(arg[i], { channels = 3 }))
    local chances, classes = tn.nn.softmax(network(image:expand_dims(1))[1]):topk(5)
    print(arg[i])
    for rank = 1, #classes do
        print(("%5.1f%%  %s"):format(100 * chances[rank], names[classes[rank]]))
    end
end
