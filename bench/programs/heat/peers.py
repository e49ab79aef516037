from numpy import float32 as f32
from programs import Array, Module, State


def change(u: Array) -> Array:
    around = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]
    return 0.2 * (around - 4 * u[1:-1, 1:-1])


def step(xp: Module, s: State) -> None:
    s.u[1:-1, 1:-1] += change(s.u)


def jax_step(jax: Module, s: State) -> None:
    s.u = s.u.at[1:-1, 1:-1].add(change(s.u))


def loops(u: Array) -> None:
    old = u.copy()
    for i in range(1, u.shape[0] - 1):
        for j in range(1, u.shape[1] - 1):
            around = old[i - 1, j] + old[i + 1, j] + old[i, j - 1] + old[i, j + 1]
            u[i, j] = old[i, j] + f32(0.2) * (around - f32(4) * old[i, j])
