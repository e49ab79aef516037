from programs import Array, Module, State


def acceleration(u: Array, speed: Array) -> Array:
    around = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]
    return speed * speed * (around - 4 * u[1:-1, 1:-1])


def step(xp: Module, s: State) -> None:
    s.v += acceleration(s.u, s.speed)
    s.u[1:-1, 1:-1] += s.v * 0.5


def jax_step(jax: Module, s: State) -> None:
    s.v += acceleration(s.u, s.speed)
    s.u = s.u.at[1:-1, 1:-1].add(s.v * 0.5)
