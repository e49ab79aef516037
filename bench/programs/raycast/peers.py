from programs import Module, State

OUTLIERS = 0.001  # rounding matters to a ray that grazes a sphere


def step(xp: Module, s: State) -> None:
    depth = xp.full(len(s.rays), 1e9, xp.float32)
    shade = xp.zeros_like(depth)
    for centre in s.centres:
        along = (s.rays * centre).sum(1)
        gap = along * along - ((centre * centre).sum() - 1)
        distance = along - xp.sqrt(xp.maximum(gap, 0))
        hit = (gap > 0) & (distance < depth)
        normal = s.rays * distance[:, None] - centre
        depth = xp.where(hit, distance, depth)
        shade = xp.where(hit, xp.maximum((normal * s.light).sum(1), 0), shade)
    s.shade = shade
