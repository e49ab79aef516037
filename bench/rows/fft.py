"""Fourier transforms."""

from harness import Case, Row, normals


def real_signal(label: str, function: str, *shape: int) -> Case:
    return Case(
        f"{function} {label}",
        function,
        {"a": normals(*shape)},
        numpy=f"np.fft.{function}(a)",
        torch=f"torch.fft.{function}(a)",
        jax=f"jnp.fft.{function}(a)",
        tolerance=1e-2,
    )


LONE = [
    real_signal("1024", "rfft", 1024),
    real_signal("48000", "rfft", 48000),
    real_signal("2^20", "fft", 2**20),
    real_signal("100003, a prime", "fft", 100003),
]
MANY = [real_signal("1000 x 400", "rfft", 1000, 400), real_signal("512x512", "fftn", 512, 512)]

ROWS = [
    Row("FFT of one signal", 0.5, LONE),
    Row("FFT in batches and on two axes", 0.5, MANY),
]
