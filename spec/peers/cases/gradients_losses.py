"""Gradients of the losses."""

from cases._losses import NAMES, draw_loss
from differential import Case, Draw, cases, gradient


@cases(NAMES, count=60)
def loss(g: Draw, name: str) -> Case:
    """PyTorch differentiates by no weight."""
    peer, arguments, options = draw_loss(g, name)
    by = (0, 1) if g.chance() else (0,)
    return gradient(g, peer, *arguments, by=by, second=arguments[0].itemsize > 2, **options)
