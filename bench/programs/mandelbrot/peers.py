from programs import Module, State

OUTLIERS = 0.001  # rounding decides when a point near the boundary escapes


def step(xp: Module, s: State) -> None:
    re, im = xp.zeros(s.count.shape, xp.float32), xp.zeros(s.count.shape, xp.float32)
    count = xp.zeros(s.count.shape, xp.int32)
    for _ in range(30):
        re2, im2 = re * re, im * im
        inside = re2 + im2 <= 4
        count = count + inside
        im = xp.where(inside, 2 * re * im + s.y, im)
        re = xp.where(inside, re2 - im2 + s.x, re)
    s.count = count
