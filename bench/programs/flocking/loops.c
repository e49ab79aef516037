#include <math.h>

enum {
    N = 50000
};
static const float DT = 1.0f / 60, COHESION = 0.5f;

void loops(float p[restrict N][2], float v[restrict N][2], float *energy)
{
    float x = 0, y = 0, total = 0;
    for (int i = 0; i < N; i++) {
        x += p[i][0], y += p[i][1];
    }
    float centre[2] = {x / N, y / N};
    for (int i = 0; i < N; i++) {
        for (int k = 0; k < 2; k++) {
            float speed = v[i][k] + (centre[k] - p[i][k]) * COHESION * DT;
            speed = fabsf(p[i][k]) > 1 ? -speed : speed;
            v[i][k] = speed;
            p[i][k] += speed * DT;
            total += speed * speed;
        }
    }
    *energy = total;
}
