#include <string.h>

enum {
    N = 128
};

void loops(const double matrix[N][N], double upper[restrict N][N])
{
    memcpy(upper, matrix, sizeof(double[N][N]));
    for (int k = 0; k < N - 1; k++) {
        for (int i = k + 1; i < N; i++) {
            double factor = upper[i][k] / upper[k][k];
            for (int j = k; j < N; j++) {
                upper[i][j] -= factor * upper[k][j];
            }
        }
    }
}
