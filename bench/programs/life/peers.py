import numpy as np
from programs import Array, Module, State


def step(xp: Module, s: State) -> None:
    rows, columns = s.cells.shape
    padded = xp.pad(s.cells, 1)
    block = xp.zeros_like(s.cells)
    for i in range(3):
        for j in range(3):
            block = block + padded[i : rows + i, j : columns + j]
    s.cells = ((block == 3) | ((block == 4) & (s.cells == 1))).astype(xp.uint8)


def loops(cells: Array) -> None:
    n = len(cells)
    padded = np.zeros((n + 2, n + 2), np.uint8)
    for i in range(n):
        for j in range(n):
            padded[i + 1, j + 1] = cells[i, j]
    for i in range(n):
        a, b, c = padded[i], padded[i + 1], padded[i + 2]
        for j in range(n):
            block = a[j] + a[j + 1] + a[j + 2] + b[j] + b[j + 1] + b[j + 2]
            block = np.uint8(block + c[j] + c[j + 1] + c[j + 2])
            cells[i, j] = (block == 3) | ((block == 4) & (b[j + 1] == 1))
