import numpy as np
from numpy import float32 as f32
from programs import Array, Module, State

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


def loops(rays: Array, centres: Array, light: Array, shade: Array) -> None:
    def dot(a: Array, b: Array) -> Array:
        return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]

    for i, ray in enumerate(rays):
        depth, lit = f32(1e9), f32(0)
        for centre in centres:
            along = dot(ray, centre)
            gap = along * along - (dot(centre, centre) - f32(1))
            if gap > 0 and along - np.sqrt(gap) < depth:
                depth = along - np.sqrt(gap)
                lit = max(dot(ray, light) * depth - dot(centre, light), f32(0))
        shade[i] = lit
