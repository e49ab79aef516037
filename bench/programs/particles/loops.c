#include <math.h>

enum {
    N = 200000
};
static const float DT = 1.0f / 60, GRAVITY = -0.5f, DRAG = 0.01f;

void loops(float p[restrict N], float v[restrict N])
{
    for (int i = 0; i < N; i++) {
        float speed = v[i] + (GRAVITY - v[i] * DRAG) * DT;
        float place = p[i] + speed * DT;
        v[i] = fabsf(place) > 1 ? -speed : speed;
        p[i] = fminf(fmaxf(place, -1), 1);
    }
}
