-- Written by `make docs` from the declarations: the functions that each part defines.
-- One marked ":" is a method too, and one marked "!" is absent from a sandbox.
-- luacheck: no max line length
-- stylua: ignore
return {
    ["moontensor.functions.calculus"] = ":gradient :trapezoid",
    ["moontensor.functions.fft"] = "fft.fftfreq fft.fftshift fft.ifftshift fft.rfftfreq",
    ["moontensor.functions.files"] = "!load !load_csv !mmap !save !save_csv :encode decode",
    ["moontensor.functions.indices"] = ":argwhere lexsort",
    ["moontensor.functions.linalg.einsum"] = "einsum",
    ["moontensor.functions.linalg.matrices"] = "linalg.matrix_power linalg.matrix_rank linalg.pinv linalg.trace",
    ["moontensor.functions.linalg.norms"] = "linalg.matrix_norm linalg.vector_norm",
    ["moontensor.functions.linalg.products"] = ":dot :tensordot :vecdot linalg.cross linalg.kron linalg.outer linalg.tensordot linalg.vecdot",
    ["moontensor.functions.manipulation"] = ":broadcast_arrays :diff :meshgrid :repeat_interleave :roll :split :tile :unstack",
    ["moontensor.functions.map"] = ":map",
    ["moontensor.functions.nn.dense"] = "nn.embedding nn.linear",
    ["moontensor.functions.nn.recurrent"] = "nn.gru nn.lstm",
    ["moontensor.functions.nn.resizing"] = "nn.adaptive_avg_pool2d nn.interpolate",
    ["moontensor.functions.padding"] = ":pad",
    ["moontensor.functions.polynomials"] = ":polyfit :polyval",
    ["moontensor.functions.quantiles"] = ":median :nanmedian :nanquantile :quantile",
    ["moontensor.functions.reductions"] = ":logsumexp :nanargmax :nanargmin",
    ["moontensor.functions.sequences"] = "hanning logspace",
    ["moontensor.functions.sets"] = ":isin :unique_all :unique_counts :unique_inverse :unique_values",
    ["moontensor.functions.statistics"] = ":convolve :corrcoef :cov :histogram :interp",
    ["moontensor.functions.triangles"] = ":diag :tril :triu",
    ["moontensor.gradients"] = ":stop_gradient custom_grad grad value_and_grad",
    ["moontensor.help.pages"] = "help",
    ["moontensor.optim.descent"] = "optim.adam optim.adamw optim.clip_norm_ optim.sgd",
    ["moontensor.optim.minimize"] = "optim.minimize",
    ["moontensor.plot.describe"] = ":describe",
    ["moontensor.plot.draw"] = "plot.bar plot.histogram plot.image plot.line plot.scatter",
    ["moontensor.printing"] = "print_options",
}
