from programs import Module, State

OUTLIERS = 0.001  # rounding decides between neighbouring bytes


def step(xp: Module, s: State) -> None:
    colour = s.frame.astype(xp.float32) / 255 * s.balance
    luma = (colour * s.weights).sum(2, keepdims=True)
    colour = luma + (colour - luma) * 1.2
    colour = xp.clip((colour - 0.5) * 1.1 + 0.5, 0.001, 1)
    s.graded = (colour**0.8 * 255 + 0.5).astype(xp.uint8)
