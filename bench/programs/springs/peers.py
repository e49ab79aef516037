from programs import Array, Module, State

DT, STIFFNESS, REST = 1 / 60, 10, 1


def pulls(xp: Module, s: State) -> Array:
    offset = s.p.take(s.second, 0) - s.p.take(s.first, 0)
    length = xp.sqrt((offset * offset).sum(1, keepdims=True))
    return offset * (STIFFNESS * (length - REST) / length)


def step(xp: Module, s: State) -> None:
    pull, total = pulls(xp, s), xp.zeros_like(s.p)
    xp.add.at(total, s.first, pull)
    xp.add.at(total, s.second, -pull)
    s.v = s.v + total * DT
    s.p = s.p + s.v * DT


def jax_step(jax: Module, s: State) -> None:
    pull, total = pulls(jax.numpy, s), jax.numpy.zeros_like(s.p)
    s.v = s.v + total.at[s.first].add(pull).at[s.second].add(-pull) * DT
    s.p = s.p + s.v * DT
