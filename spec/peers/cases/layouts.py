"""Image layouts, against NumPy's pad, reshape and transpose."""

import numpy as np
from differential import ALL, call, cases

LAYOUTS = ["NCHW", "NHWC", "NC4HW4"]


def arranged(planar, layout):
    if layout != "NC4HW4":
        return planar if layout == "NCHW" else planar.transpose(0, 2, 3, 1)
    n, c, h, w = planar.shape
    padded = np.concatenate([planar, np.zeros((n, -c % 4, h, w), planar.dtype)], axis=1)
    return padded.reshape(n, (c + 3) // 4, 4, h, w).transpose(0, 1, 3, 4, 2)


@cases("to_layout", count=600)
def conversions(g, name):
    channels, source, target = g.integer(1, 9), g.choice(LAYOUTS), g.choice(LAYOUTS)
    planar = g.array(ALL, (g.integer(0, 3), channels, g.integer(1, 9), g.integer(1, 20)))
    case = call(g.strided(arranged(planar, source)), source, channels, target)
    code = "local x, from, count, to = ... return f(x:with_layout(from, {channels = count}), to)"
    return case.via(code).exactly(arranged(planar, target))
