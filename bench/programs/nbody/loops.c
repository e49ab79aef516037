#include <math.h>

enum {
    N = 256
};
static const float DT = 0.01f, SOFTENING = 0.01f;

void loops(float p[restrict N][3], float v[restrict N][3], const float mass[N])
{
    float x[N], y[N], z[N];
    for (int i = 0; i < N; i++) {
        x[i] = p[i][0], y[i] = p[i][1], z[i] = p[i][2];
    }
    for (int i = 0; i < N; i++) {
        float ax = 0, ay = 0, az = 0;
        for (int j = 0; j < N; j++) {
            float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
            float squared = dx * dx + dy * dy + dz * dz + SOFTENING;
            float strength = mass[j] / (squared * sqrtf(squared));
            ax += dx * strength, ay += dy * strength, az += dz * strength;
        }
        v[i][0] += ax * DT, v[i][1] += ay * DT, v[i][2] += az * DT;
        for (int k = 0; k < 3; k++) {
            p[i][k] += v[i][k] * DT;
        }
    }
}
