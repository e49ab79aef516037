#include <math.h>

enum {
    DATES = 16,
    PATHS = 20000
};
static const float SPOT = 100, STRIKE = 105, RATE = 0.03f, VOLATILITY = 0.2f;

void loops(const float shocks[DATES][PATHS], float *price)
{
    static float stock[PATHS], total[PATHS];
    float drift = (RATE - VOLATILITY * VOLATILITY / 2) / DATES, spread = VOLATILITY / sqrtf(DATES);
    for (int i = 0; i < PATHS; i++) {
        stock[i] = SPOT, total[i] = 0;
    }
    for (int date = 0; date < DATES; date++) {
        for (int i = 0; i < PATHS; i++) {
            stock[i] *= expf(drift + spread * shocks[date][i]);
            total[i] += stock[i];
        }
    }
    float payoff = 0;
    for (int i = 0; i < PATHS; i++) {
        payoff += fmaxf(total[i] / DATES - STRIKE, 0);
    }
    *price = expf(-RATE) * payoff / PATHS;
}
