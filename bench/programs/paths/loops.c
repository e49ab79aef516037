#include <math.h>
#include <string.h>

enum {
    N = 160
};

void loops(const float lengths[N][N], float shortest[restrict N][N])
{
    memcpy(shortest, lengths, sizeof(float[N][N]));
    for (int k = 0; k < N; k++) {
        for (int i = 0; i < N; i++) {
            float there = shortest[i][k];
            for (int j = 0; j < N; j++) {
                shortest[i][j] = fminf(shortest[i][j], there + shortest[k][j]);
            }
        }
    }
}
