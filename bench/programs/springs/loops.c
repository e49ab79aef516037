#include <math.h>
#include <stdint.h>

enum {
    MASSES = 5000,
    SPRINGS = 10000
};
static const float DT = 1.0f / 60, STIFFNESS = 10, REST = 1;

void loops(float p[restrict MASSES][3], float v[restrict MASSES][3], const int64_t first[SPRINGS],
           const int64_t second[SPRINGS])
{
    for (int n = 0; n < SPRINGS; n++) {
        int64_t a = first[n], b = second[n];
        float offset[3] = {p[b][0] - p[a][0], p[b][1] - p[a][1], p[b][2] - p[a][2]};
        float length = sqrtf(offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2]);
        float strength = STIFFNESS * (length - REST) / length;
        for (int k = 0; k < 3; k++) {
            v[a][k] += offset[k] * strength * DT;
            v[b][k] -= offset[k] * strength * DT;
        }
    }
    for (int i = 0; i < MASSES; i++) {
        for (int k = 0; k < 3; k++) {
            p[i][k] += v[i][k] * DT;
        }
    }
}
