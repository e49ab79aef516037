"""Fourier transforms."""

import numpy as np
from differential import FLOAT, REAL, STANDARD, call, cases

# Each radix, the largest one, primes past it, and lengths long enough to be split in two.
LENGTHS = [*range(1, 41), 49, 64, 77, 97, 101, 128, 194, 202, 243, 256, 360, 625, 1000, 1009, 1024]
LONG = [2048, 2310, 4096, 4099, 6561, 9409, 20000, 65536, 70001, 131072, 150000]
FROM_REAL = ("rfft", "ihfft", "rfftn")
TO_REAL = ("irfft", "hfft", "irfftn")
NORMS = [None, "backward", "ortho", "forward"]


def signal(g, function, shape):
    return g.array(REAL if function in FROM_REAL else STANDARD, shape, special=False)


def compare(case, function, x, **options):
    """NumPy answers in double precision; the error is relative to the largest element."""
    try:
        answer = getattr(np.fft, function)(x.astype(np.result_type(x, np.float64)), **options)
    except ValueError:
        return case.raises(function)
    if x.dtype.name in ("float16", "float32", "complex64"):
        answer = answer.astype(np.float32 if function in TO_REAL else np.complex64)
    return case.gives(answer, ulps=12, scale=np.abs(answer).max(initial=0), signed_zeros=False)


@cases("fft.fft fft.ifft fft.rfft fft.irfft fft.hfft fft.ihfft", count=200)
def one_axis(g, name):
    function = name.removeprefix("fft.")
    is_long = g.chance(0.06)
    shape = list(g.shape(min_ndim=1, max_size=5 if is_long else 40))
    axis = g.axis(len(shape))
    if is_long or g.chance(0.8):
        shape[axis] = g.choice(LONG if is_long else LENGTHS)
    x = signal(g, function, tuple(shape))
    options = {"n": g.choice([*LENGTHS, 0]) if g.chance(0.3) else None, "norm": g.choice(NORMS)}
    if axis == -1 and g.chance():
        return compare(call(x, **options), function, x, **options)
    return compare(call(x, axis=axis, **options), function, x, axis=axis, **options)


@cases("fft.fftn fft.ifftn fft.rfftn fft.irfftn")
def many_axes(g, name):
    function = name.removeprefix("fft.")
    x = signal(g, function, g.shape(min_ndim=1, empty=False))
    axes = g.maybe(g.axes(x.ndim, g.integer(1, x.ndim)))
    lengths = [g.integer(1, 12) for _ in axes] if axes is not None and g.chance() else None
    options = {"s": lengths, "axes": axes, "norm": g.choice(NORMS)}
    return compare(call(x, **options), function, x, **options)


@cases("fft.fftfreq fft.rfftfreq")
def frequencies(g, name):
    n, spacing, dtype = g.integer(1, 40), g.maybe(g.uniform(0.01, 9)), g.maybe(g.dtype(FLOAT))
    answer = getattr(np.fft, name.removeprefix("fft."))(n, spacing or 1).astype(dtype)
    return call(n, d=spacing, dtype=dtype).exactly(answer)


@cases("fft.fftshift fft.ifftshift")
def shifts(g, name):
    x = g.array(STANDARD, g.shape(min_ndim=1))
    axes = g.maybe(g.axes(x.ndim, g.integer(1, x.ndim)))
    return call(x, axes=axes).exactly(getattr(np.fft, name.removeprefix("fft."))(x, axes))
