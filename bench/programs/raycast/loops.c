#include <math.h>

enum {
    RAYS = 180 * 320,
    SPHERES = 4
};

static float dot(const float a[3], const float b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

void loops(const float rays[RAYS][3], const float centres[SPHERES][3], const float light[3],
           float shade[restrict RAYS])
{
    for (int i = 0; i < RAYS; i++) {
        float depth = 1e9f, lit = 0;
        for (int k = 0; k < SPHERES; k++) {
            float along = dot(rays[i], centres[k]);
            float gap = along * along - (dot(centres[k], centres[k]) - 1);
            if (gap > 0 && along - sqrtf(gap) < depth) {
                depth = along - sqrtf(gap);
                lit = fmaxf(dot(rays[i], light) * depth - dot(centres[k], light), 0);
            }
        }
        shade[i] = lit;
    }
}
