#include <stdint.h>
#include <string.h>

enum {
    N = 512
};

void loops(uint8_t cells[restrict N][N])
{
    static uint8_t padded[N + 2][N + 2];
    for (int i = 0; i < N; i++) {
        memcpy(&padded[i + 1][1], cells[i], N);
    }
    for (int i = 0; i < N; i++) {
        const uint8_t *a = padded[i], *b = padded[i + 1], *c = padded[i + 2];
        for (int j = 0; j < N; j++) {
            uint8_t block = a[j] + a[j + 1] + a[j + 2] + b[j] + b[j + 1] + b[j + 2];
            block += c[j] + c[j + 1] + c[j + 2];
            cells[i][j] = (block == 3) | ((block == 4) & (b[j + 1] == 1));
        }
    }
}
