#include <math.h>

enum {
    N = 20000,
    FEATURES = 16
};
static const float RATE = 0.5f, DECAY = 0.001f;

void loops(const float x[N][FEATURES], const float y[N], float w[restrict FEATURES])
{
    static float scores[N], errors[N];
    float gradient[FEATURES] = {0};
    for (int i = 0; i < N; i++) {
        float score = 0;
        for (int k = 0; k < FEATURES; k++) {
            score += x[i][k] * w[k];
        }
        scores[i] = score;
    }
    for (int i = 0; i < N; i++) {
        errors[i] = 1 / (1 + expf(-scores[i])) - y[i];
    }
    for (int i = 0; i < N; i++) {
        for (int k = 0; k < FEATURES; k++) {
            gradient[k] += errors[i] * x[i][k];
        }
    }
    for (int k = 0; k < FEATURES; k++) {
        w[k] -= RATE * (gradient[k] / N + DECAY * w[k]);
    }
}
