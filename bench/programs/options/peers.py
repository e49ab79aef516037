import math

from programs import Module, State

SPOT, STRIKE, RATE, VOLATILITY = 100, 105, 0.03, 0.2


def step(xp: Module, s: State) -> None:
    dates, paths = s.shocks.shape
    drift, spread = (RATE - VOLATILITY**2 / 2) / dates, VOLATILITY / math.sqrt(dates)
    stock, total = xp.full(paths, SPOT, xp.float32), xp.zeros(paths, xp.float32)
    for date in range(dates):
        stock = stock * xp.exp(drift + spread * s.shocks[date])
        total = total + stock
    s.price = math.exp(-RATE) * xp.maximum(total / dates - STRIKE, 0).mean().reshape(1)
