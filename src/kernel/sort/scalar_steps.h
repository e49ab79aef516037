/* The steps of quicksort without vectors. Included once for each KEY_BITS. */

enum {
    SIZED(FEW) = 16
};

static void SIZED(sort_few)(void *keys, int64_t count)
{
    SIZED(sort_several)(keys, count);
}

static int64_t SIZED(partition)(void *values, int64_t count, int64_t pivot)
{
    KEY *keys = values;
    int64_t front = 0;
    for (int64_t i = 0; i < count; i++) {
        KEY key = keys[i];
        keys[i] = keys[front];
        keys[front] = key;
        front += key <= pivot;
    }
    return front;
}
