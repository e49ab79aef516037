from programs import Module, State


def step(xp: Module, s: State) -> None:
    rows, columns = s.cells.shape
    padded = xp.pad(s.cells, 1)
    block = xp.zeros_like(s.cells)
    for i in range(3):
        for j in range(3):
            block = block + padded[i : rows + i, j : columns + j]
    s.cells = ((block == 3) | ((block == 4) & (s.cells == 1))).astype(xp.uint8)
