enum {
    N = 256
};
static const float FEED = 0.04f, KILL = 0.06f;

static void laplacian(float a[restrict N][N], float out[restrict N][N])
{
    for (int i = 0; i < N; i++) {
        const float *above = a[(i + N - 1) % N], *row = a[i], *below = a[(i + 1) % N];
        for (int j = 1; j < N - 1; j++) {
            out[i][j] = row[j - 1] + row[j + 1];
        }
        out[i][0] = row[N - 1] + row[1];
        out[i][N - 1] = row[N - 2] + row[0];
        for (int j = 0; j < N; j++) {
            out[i][j] += above[j] + below[j] - 4 * row[j];
        }
    }
}

void loops(float u[restrict N][N], float v[restrict N][N])
{
    static float lu[N][N], lv[N][N];
    laplacian(u, lu);
    laplacian(v, lv);
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < N; j++) {
            float reacted = u[i][j] * v[i][j] * v[i][j];
            u[i][j] += 0.16f * lu[i][j] - reacted + FEED * (1 - u[i][j]);
            v[i][j] += 0.08f * lv[i][j] + reacted - (FEED + KILL) * v[i][j];
        }
    }
}
