"""Ten times the elements should cost about ten times the time and the memory."""

from harness import Growth

LINEAR = 12
N_LOG_N = 14

ROWS = [
    Growth("a + b, allocating", "add", LINEAR),
    Growth("exp, allocating", "exp", LINEAR),
    Growth("fused a*b + a", "fused", LINEAR),
    Growth("cast to float16", "cast", LINEAR),
    Growth("sum", "sum", LINEAR),
    Growth("cumulative_sum", "cumulative_sum", LINEAR),
    Growth("mask of a half", "mask", LINEAR),
    Growth("transposed copy", "transpose", LINEAR),
    Growth("topk 10", "topk", LINEAR),
    Growth("median", "median", LINEAR),
    Growth("sort", "sort", N_LOG_N),
    Growth("rfft", "rfft", N_LOG_N),
]
