#include <math.h>
#include <stdint.h>

enum {
    HEIGHT = 200,
    WIDTH = 320
};

void loops(const float x[WIDTH], const float y[HEIGHT], int32_t count[restrict HEIGHT][WIDTH])
{
    for (int i = 0; i < HEIGHT; i++) {
        float re[WIDTH] = {0}, im[WIDTH] = {0};
        for (int j = 0; j < WIDTH; j++) {
            count[i][j] = 0;
        }
        for (int round = 0; round < 30; round++) {
            for (int j = 0; j < WIDTH; j++) {
                float a = re[j], b = im[j];
                count[i][j] += a * a + b * b <= 4;
                /* Clamping keeps an escaped point finite, and unlike a branch it vectorises. */
                re[j] = fminf(fmaxf(a * a - b * b + x[j], -1e9f), 1e9f);
                im[j] = fminf(fmaxf(2 * a * b + y[i], -1e9f), 1e9f);
            }
        }
    }
}
