local nn = require("moontensor").nn

local function convolution(stride)
    return function(x, w, b)
        return nn.conv2d(x, w, b, stride, (w:len(3) - 1) / 2, 1, x:len(2) / w:len(2))
    end
end

return {
    linear = nn.linear,
    conv2d_stride_1 = convolution(1),
    conv2d_stride_2 = convolution(2),
}
