#include <math.h>

enum {
    N = 5000,
    CLUSTERS = 16,
    AXES = 8
};

void loops(const float points[N][AXES], float centres[restrict CLUSTERS][AXES])
{
    float totals[CLUSTERS][AXES] = {{0}}, members[CLUSTERS] = {0};
    for (int i = 0; i < N; i++) {
        int nearest = 0;
        float least = 1e30f;
        for (int c = 0; c < CLUSTERS; c++) {
            float squared = 0;
            for (int k = 0; k < AXES; k++) {
                squared += (points[i][k] - centres[c][k]) * (points[i][k] - centres[c][k]);
            }
            nearest = squared < least ? c : nearest;
            least = fminf(squared, least);
        }
        members[nearest] += 1;
        for (int k = 0; k < AXES; k++) {
            totals[nearest][k] += points[i][k];
        }
    }
    for (int c = 0; c < CLUSTERS; c++) {
        for (int k = 0; k < AXES; k++) {
            centres[c][k] = totals[c][k] / fmaxf(members[c], 1);
        }
    }
}
