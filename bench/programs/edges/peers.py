from programs import Module, State

OUTLIERS = 0.0001  # rounding decides for a pixel at the threshold


def step(xp: Module, s: State) -> None:
    grey = xp.pad(s.frame.astype(xp.float32), 1, "edge")
    down = grey[:-2] + 2 * grey[1:-1] + grey[2:]
    across = grey[:, :-2] + 2 * grey[:, 1:-1] + grey[:, 2:]
    dx = down[:, 2:] - down[:, :-2]
    dy = across[2:] - across[:-2]
    strength = xp.sqrt(dx * dx + dy * dy)
    s.edges = strength > 2 * strength.mean()
