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
                int inside = a * a + b * b <= 4;
                count[i][j] += inside;
                /* A point that has left waits at 2 + 2i, since a masked store is slow. */
                re[j] = inside ? a * a - b * b + x[j] : 2;
                im[j] = inside ? 2 * a * b + y[i] : 2;
            }
        }
    }
}
