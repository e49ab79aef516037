return {
    title = "Devices, layouts and unsized tensors",
    entries = {
        {
            name = "devices",
            params = "",
            returns = "string[]",
            text = 'Lists "cpu", then each CUDA and OpenCL device. It loads the drivers.',
            example = "tn.devices()[1]",
            shows = "cpu",
        },
        {
            name = "to",
            params = "x: Tensor, device: string",
            options = "async: boolean",
            returns = "Tensor",
            text = "Copies a tensor to a device, or gives another handle if it is there already. "
                .. "With async it may return before the copy ends; any access from the host waits.",
            example = 'tn.ones(2):to("cpu").device',
            shows = "cpu",
        },
        {
            name = "wait",
            params = "x: Tensor",
            returns = "Tensor",
            text = "Waits for the copies that read or write the tensor, and returns it. In a "
                .. "fused function it also runs the recorded operations that do.",
            example = 'tn.ones(2):to("cpu", {async = true}):wait():sum()',
            shows = "2",
        },
        {
            name = "with_layout",
            params = "x: Tensor, layout: string",
            options = "channels: integer",
            returns = "Tensor",
            text = 'A view labelled "NCHW", "NHWC" or "NC4HW4", which gives it batch, channels, '
                .. "height and width. For NC4HW4, channels says how many are not padding.",
            example = 'tn.zeros({1, 480, 640, 3}):with_layout("NHWC").width',
            shows = "640",
        },
        {
            name = "to_layout",
            params = "x: Tensor, layout: string",
            returns = "Tensor",
            text = "A contiguous copy of a labelled image in another layout, on the same device.",
            example = 'tn.zeros({1, 6, 2, 2}):with_layout("NCHW"):to_layout("NC4HW4").shape',
            shows = "(1, 2, 2, 2, 4)",
        },
        {
            name = "unsized",
            params = "shape: Shape",
            options = "dtype: DType, device: string, layout: string, channels: integer",
            returns = "Tensor",
            text = "A tensor with no elements yet, whose shape has -1 for each unknown length.",
            example = "tn.unsized({-1, 3}).shape",
            shows = "(-1, 3)",
        },
        {
            name = "Tensor:accepts",
            params = "tensor: Tensor",
            returns = "boolean, string?",
            text = "Whether a tensor has this unsized one's dtype, device and shape, and no "
                .. "other layout. If not, it also gives the reason.",
            example = "select(2, tn.unsized({-1, 3}):accepts(tn.zeros({2, 4})))",
            shows = "expected shape (-1, 3), got (2, 4)",
        },
        {
            name = "Tensor:resize",
            params = "shape: Shape",
            returns = "Tensor",
            text = "A new tensor of zeros that this unsized tensor accepts.",
            example = "tn.unsized({-1, 3}):resize({2, 3}).size",
            shows = "6",
        },
    },
}
