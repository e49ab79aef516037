import math

import numpy as np
from numpy import float32 as f32
from programs import Array, Module, State

SPOT, STRIKE, RATE, VOLATILITY = 100, 105, 0.03, 0.2


def step(xp: Module, s: State) -> None:
    dates, paths = s.shocks.shape
    drift, spread = (RATE - VOLATILITY**2 / 2) / dates, VOLATILITY / math.sqrt(dates)
    stock, total = xp.full(paths, SPOT, xp.float32), xp.zeros(paths, xp.float32)
    for date in range(dates):
        stock = stock * xp.exp(drift + spread * s.shocks[date])
        total = total + stock
    s.price = math.exp(-RATE) * xp.maximum(total / dates - STRIKE, 0).mean().reshape(1)


def loops(shocks: Array, price: Array) -> None:
    dates, paths = shocks.shape
    drift, spread = f32((RATE - VOLATILITY**2 / 2) / dates), f32(VOLATILITY / math.sqrt(dates))
    stock, total = np.full(paths, SPOT, np.float32), np.zeros(paths, np.float32)
    for date in range(dates):
        for i in range(paths):
            stock[i] *= np.exp(drift + spread * shocks[date, i])
            total[i] += stock[i]
    payoff = f32(0)
    for i in range(paths):
        payoff += max(total[i] / f32(dates) - f32(STRIKE), f32(0))
    price[0] = math.exp(-RATE) * payoff / paths
