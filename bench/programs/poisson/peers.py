from programs import Array, Module, State


def apply(xp: Module, d: Array) -> Array:
    padded = xp.pad(d, 1)
    return 4 * d - (padded[:-2, 1:-1] + padded[2:, 1:-1] + padded[1:-1, :-2] + padded[1:-1, 2:])


def step(xp: Module, s: State) -> None:
    x, r, d = xp.zeros_like(s.source), s.source, s.source
    squared = (r * r).sum()
    for _ in range(10):
        applied = apply(xp, d)
        alpha = squared / (d * applied).sum()
        x, r = x + alpha * d, r - alpha * applied
        previous, squared = squared, (r * r).sum()
        d = r + squared / previous * d
    s.potential = x
