/* A video library in miniature. It knows DLPack and nothing of moontensor or Lua: it produces
 * 1080p RGB frames, and consumes float32 batches as a model would. */
#include "../mini_dlpack.h"

#include <math.h>
#include <stdlib.h>

enum {
    HEIGHT = 1080,
    WIDTH = 1920,
    CHANNELS = 3
};

/* What the library has seen, so that a caller can check what crossed. */
typedef struct {
    const void *frame_data, *batch_data;
    int frames_deleted, batches_deleted;
    double mean[CHANNELS], deviation[CHANNELS];
} frames_log;

static frames_log seen;

const frames_log *frames_get_log(void)
{
    return &seen;
}

typedef struct {
    DLManagedTensorVersioned managed;
    int64_t shape[3], strides[3];
    uint8_t pixels[HEIGHT][WIDTH][CHANNELS];
} frame;

static void delete_frame(DLManagedTensorVersioned *self)
{
    free(self->manager_ctx);
    seen.frames_deleted++;
}

/* Red rises to the right, green rises downwards, and blue is a chequerboard. */
static void paint(frame *image)
{
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            image->pixels[y][x][0] = (uint8_t)(x * 256 / WIDTH);
            image->pixels[y][x][1] = (uint8_t)(y * 256 / HEIGHT);
            image->pixels[y][x][2] = (x / 16 + y / 16) % 2 ? 255 : 0;
        }
    }
}

/* The caller owns the result, which is NULL if memory is short. */
DLManagedTensorVersioned *frames_produce(void)
{
    frame *image = malloc(sizeof *image);
    if (image == NULL)
        return NULL;
    const int64_t shape[] = {HEIGHT, WIDTH, CHANNELS}, strides[] = {WIDTH * CHANNELS, CHANNELS, 1};
    for (int axis = 0; axis < 3; axis++) {
        image->shape[axis] = shape[axis];
        image->strides[axis] = strides[axis];
    }
    image->managed = (DLManagedTensorVersioned){
        .version = {1, 0},
        .manager_ctx = image,
        .deleter = delete_frame,
        .dl_tensor =
            {image->pixels, {kDLCPU, 0}, 3, {kDLUInt, 8, 1}, image->shape, image->strides, 0},
    };
    paint(image);
    seen.frame_data = image->pixels;
    return &image->managed;
}

static int is_batch_of_one(const DLTensor *tensor)
{
    return tensor->device.device_type == kDLCPU && tensor->dtype.code == kDLFloat &&
           tensor->dtype.bits == 32 && tensor->dtype.lanes == 1 && tensor->ndim == 4 &&
           tensor->strides != NULL && tensor->shape[0] == 1 && tensor->shape[1] == CHANNELS &&
           tensor->shape[2] > 0 && tensor->shape[3] > 0;
}

static void measure_channel(const DLTensor *tensor, const float *data, int channel)
{
    const int64_t *shape = tensor->shape, *strides = tensor->strides;
    double sum = 0, squares = 0, count = (double)(shape[2] * shape[3]);
    for (int64_t y = 0; y < shape[2]; y++) {
        for (int64_t x = 0; x < shape[3]; x++) {
            double value = data[channel * strides[1] + y * strides[2] + x * strides[3]];
            sum += value;
            squares += value * value;
        }
    }
    seen.mean[channel] = sum / count;
    seen.deviation[channel] = sqrt(fmax(0, squares / count - sum / count * (sum / count)));
}

/* Takes a float32 batch of shape (1, 3, height, width), measures it, and calls its deleter. Returns
 * 0; or -1 for any other tensor, which then stays with the caller. */
int frames_consume(DLManagedTensorVersioned *batch)
{
    const DLTensor *tensor = &batch->dl_tensor;
    if (batch->version.major != 1 || !is_batch_of_one(tensor))
        return -1;
    seen.batch_data = (const char *)tensor->data + tensor->byte_offset;
    for (int channel = 0; channel < CHANNELS; channel++)
        measure_channel(tensor, seen.batch_data, channel);
    if (batch->deleter) {
        batch->deleter(batch);
        seen.batches_deleted++;
    }
    return 0;
}
