from programs import Array, Module, State


def change(u: Array) -> Array:
    around = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]
    return 0.2 * (around - 4 * u[1:-1, 1:-1])


def step(xp: Module, s: State) -> None:
    s.u[1:-1, 1:-1] += change(s.u)


def jax_step(jax: Module, s: State) -> None:
    s.u = s.u.at[1:-1, 1:-1].add(change(s.u))
