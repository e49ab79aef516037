enum {
    N = 510
};

void loops(float u[restrict N + 2][N + 2], float v[restrict N][N], const float speed[N][N])
{
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < N; j++) {
            float around = u[i][j + 1] + u[i + 2][j + 1] + u[i + 1][j] + u[i + 1][j + 2];
            v[i][j] += speed[i][j] * speed[i][j] * (around - 4 * u[i + 1][j + 1]);
        }
    }
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < N; j++) {
            u[i + 1][j + 1] += v[i][j] * 0.5f;
        }
    }
}
