from numpy import float32 as f32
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


def loops(u: Array, v: Array, speed: Array) -> None:
    for i in range(v.shape[0]):
        for j in range(v.shape[1]):
            around = u[i, j + 1] + u[i + 2, j + 1] + u[i + 1, j] + u[i + 1, j + 2]
            v[i, j] += speed[i, j] * speed[i, j] * (around - f32(4) * u[i + 1, j + 1])
    for i in range(v.shape[0]):
        for j in range(v.shape[1]):
            u[i + 1, j + 1] += v[i, j] * f32(0.5)
