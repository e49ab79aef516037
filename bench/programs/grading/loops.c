#include <math.h>
#include <stdint.h>

enum {
    N = 360 * 640
};

void loops(const uint8_t frame[N][3], const float balance[3], const float weights[3],
           uint8_t graded[restrict N][3])
{
    for (int i = 0; i < N; i++) {
        float colour[3], luma = 0;
        for (int k = 0; k < 3; k++) {
            colour[k] = (float)frame[i][k] / 255 * balance[k];
            luma += colour[k] * weights[k];
        }
        for (int k = 0; k < 3; k++) {
            float c = luma + (colour[k] - luma) * 1.2f;
            c = fminf(fmaxf((c - 0.5f) * 1.1f + 0.5f, 0.001f), 1);
            graded[i][k] = (uint8_t)(powf(c, 0.8f) * 255 + 0.5f);
        }
    }
}
