return {
    title = "Curves",
    entries = {
        {
            name = "polyfit",
            params = "x: Array, y: Array, deg: integer",
            options = "w: Array, rcond: number",
            returns = "Tensor",
            text = "Fits a polynomial of degree deg to the points by least squares, and gives "
                .. "its coefficients from the highest power down, in 64 bits. Each column of a "
                .. "matrix y gets a fit of its own. w multiplies each point's residual. The "
                .. "powers of x are scaled alike, and then rcond is as in linalg.lstsq. If x "
                .. "lies far from 0, as dates do, subtract its mean first to keep more digits.",
            example = "tn.polyfit({1, 2, 3}, {3, 5, 7}, 1):round(9)",
            shows = "tensor({2, 1}, shape=(2), dtype=float64)",
            differs = "It raises if the points cannot settle every coefficient, where NumPy warns, "
                .. "and for NaN or an infinity.",
        },
        {
            name = "polyval",
            params = "p: Array, x: Array",
            returns = "Tensor|number",
            text = "The polynomial with the coefficients p, from the highest power down, at each "
                .. "x. Further axes of p broadcast with x. A table beside an integer tensor is "
                .. "int64, as in matmul.",
            example = "tn.polyval({1, 0, -1}, 3)",
            shows = "8",
            differs = "It does not multiply x by a leading 0, so an infinite x need not give NaN.",
        },
        {
            name = "gradient",
            params = "f: Array, ...: Array",
            options = "axis: Axes, edge_order: 1|2",
            returns = "Tensor ...",
            text = "The derivative of sampled values along each axis, by central differences. "
                .. "After f comes one step for all the axes, which is 1 by default, or for each "
                .. "axis a step or its coordinates. At the ends it takes the slope of a line, or "
                .. "with edge_order = 2 of a parabola.",
            example = "tn.gradient({0, 1, 4, 9}, 0.5)",
            shows = "tensor({2, 4, 8, 10}, shape=(4), dtype=float64)",
        },
        {
            name = "trapezoid",
            params = "y: Array, x?: Array, dx?: number, axis?: integer",
            returns = "Tensor|number",
            text = "The integral of sampled values along an axis, the last by default, by the "
                .. "trapezoid rule. The samples are at the coordinates x, or dx apart, which is "
                .. "1 by default.",
            example = "tn.trapezoid({0, 2, 2}, {0, 1, 3})",
            shows = "5",
            differs = "Integers are converted first, so they never wrap around. Giving both x and "
                .. "dx raises.",
        },
        {
            name = "interp",
            params = "x: Array, xp: Array, fp: Array",
            options = "left: number, right: number",
            returns = "Tensor|number",
            text = "The line through the points (xp, fp) at each x, in float64. Beyond the "
                .. "ends it is left and right, which are the end values by default.",
            example = "tn.interp(2, {1, 3}, {10, 20})",
            shows = "15",
            differs = "It raises unless xp ascends, and takes neither a period nor complex values.",
        },
    },
}
