from programs import Array, Module, State


def step(xp: Module, s: State) -> None:
    d = s.lengths
    for k in range(len(d)):
        d = xp.minimum(d, d[:, k, None] + d[k])
    s.shortest = d


def jax_step(jax: Module, s: State) -> None:
    def through(k: Array, d: Array) -> Array:
        return jax.numpy.minimum(d, d[:, k, None] + d[k])

    s.shortest = jax.lax.fori_loop(0, len(s.lengths), through, s.lengths)


def loops(lengths: Array, shortest: Array) -> None:
    shortest[:] = lengths
    for k in range(len(shortest)):
        onward = shortest[k].copy()
        for row in shortest:
            there = row[k]
            for j in range(len(row)):
                row[j] = min(row[j], there + onward[j])
