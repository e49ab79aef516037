from programs import Array, Module, State


def step(xp: Module, s: State) -> None:
    a = s.matrix.copy()
    for k in range(len(a) - 1):
        factors = a[k + 1 :, k : k + 1] / a[k, k]
        a[k + 1 :, k:] -= factors * a[k, k:]
    s.upper = a


def jax_step(jax: Module, s: State) -> None:
    """Shapes cannot change within a compiled loop, so a mask stands for the slice."""
    rows = jax.numpy.arange(len(s.matrix))

    def eliminate(k: Array, a: Array) -> Array:
        factors = jax.numpy.where(rows > k, a[:, k] / a[k, k], 0)
        return a - factors[:, None] * a[k]

    s.upper = jax.lax.fori_loop(0, len(rows) - 1, eliminate, s.matrix)


def loops(matrix: Array, upper: Array) -> None:
    upper[:] = matrix
    for k in range(len(upper) - 1):
        pivot = upper[k, k:]
        for i in range(k + 1, len(upper)):
            row = upper[i, k:]
            factor = row[0] / pivot[0]
            for j in range(len(row)):
                row[j] -= factor * pivot[j]
