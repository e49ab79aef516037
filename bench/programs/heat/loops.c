#include <string.h>

enum {
    N = 512
};

void loops(float u[N][N])
{
    static float old[N][N];
    memcpy(old, u, sizeof old);
    for (int i = 1; i < N - 1; i++) {
        for (int j = 1; j < N - 1; j++) {
            float around = old[i - 1][j] + old[i + 1][j] + old[i][j - 1] + old[i][j + 1];
            u[i][j] = old[i][j] + 0.2f * (around - 4 * old[i][j]);
        }
    }
}
