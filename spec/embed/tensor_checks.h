/* Checks of the functions in moontensor.h. */
#include "../../src/interop/dlpack_abi.h"
#include "check.h"

static void check_dtypes(void)
{
    CHECK(strcmp(mt_dtype_string(MT_BFLOAT16), "bfloat16") == 0);
    CHECK(strcmp(mt_dtype_string(MT_FLOAT8_E5M2), "float8_e5m2") == 0);
    CHECK(mt_dtype_itemsize(MT_BOOL) == 1 && mt_dtype_itemsize(MT_COMPLEX128) == 16);
    CHECK(mt_dtype_string((mt_dtype)17) == NULL && mt_dtype_itemsize((mt_dtype)17) == 0);
}

static void check_create(void)
{
    static const int32_t zeros[6] = {0};
    mt_tensor *tensor = NULL;
    SUCCEEDS(mt_tensor_create(&tensor, MT_INT32, 2, TWO_BY_THREE, &error));
    CHECK(mt_tensor_dtype(tensor) == MT_INT32 && mt_tensor_ndim(tensor) == 2);
    CHECK(mt_tensor_size(tensor) == 6 && mt_tensor_is_contiguous(tensor));
    CHECK(mt_tensor_shape(tensor)[0] == 2 && mt_tensor_shape(tensor)[1] == 3);
    CHECK(mt_tensor_strides(tensor)[0] == 12 && mt_tensor_strides(tensor)[1] == 4);
    CHECK((uintptr_t)mt_tensor_data(tensor) % 64 == 0);
    CHECK(memcmp(mt_tensor_writable_data(tensor), zeros, sizeof zeros) == 0);
    mt_tensor_release(tensor);
    SUCCEEDS(mt_tensor_create(&tensor, MT_BOOL, 0, NULL, NULL));
    CHECK(mt_tensor_size(tensor) == 1);
    mt_tensor_release(tensor);
    mt_tensor_release(NULL);
}

static void check_create_refusals(void)
{
    static const int64_t negative[] = {-2}, huge[] = {INT64_C(1) << 62, 4};
    mt_tensor *tensor = NULL;
    REFUSES(mt_tensor_create(NULL, MT_INT8, 0, NULL, &error), "result is NULL");
    REFUSES(mt_tensor_create(&tensor, (mt_dtype)17, 0, NULL, &error), "17 is not a dtype");
    REFUSES(mt_tensor_create(&tensor, MT_INT8, -1, huge, &error), "got -1");
    REFUSES(mt_tensor_create(&tensor, MT_INT8, MT_MAX_AXES + 1, huge, &error), "got 33");
    REFUSES(mt_tensor_create(&tensor, MT_INT8, 1, NULL, &error), "shape is NULL");
    REFUSES(mt_tensor_create(&tensor, MT_INT8, 1, negative, &error), "-2");
    CHECK(mt_tensor_create(&tensor, MT_INT8, 2, huge, NULL) == MT_INVALID);
    FAILS(mt_tensor_create(&tensor, MT_INT8, 1, huge, &error), MT_NO_MEMORY, "not enough memory");
    CHECK(tensor == NULL);
}

static void check_wrap_share_and_copy(void)
{
    static const int64_t by_columns[] = {4, 8};
    static const int16_t by_rows[] = {1, 3, 5, 2, 4, 6};
    float data[] = {1, 2, 3, 4, 5, 6};
    int released = 0;
    mt_buffer buffer = floats_at(data, by_columns, true);
    mt_tensor *wrapped = NULL, *shared = NULL, *copy = NULL;
    SUCCEEDS(mt_tensor_wrap(&wrapped, &buffer, count_release, &released, &error));
    CHECK(mt_tensor_data(wrapped) == data && mt_tensor_writable_data(wrapped) == NULL);
    CHECK(!mt_tensor_is_contiguous(wrapped));
    SUCCEEDS(mt_tensor_share(&shared, wrapped, &error));
    mt_tensor_release(wrapped);
    CHECK(released == 0 && mt_tensor_data(shared) == data && !mt_tensor_writable_data(shared));

    REFUSES(mt_tensor_share(NULL, shared, &error), "result is NULL");
    REFUSES(mt_tensor_share(&copy, NULL, &error), "tensor is NULL");
    REFUSES(mt_tensor_copy(&copy, NULL, MT_INT16, &error), "tensor is NULL");
    REFUSES(mt_tensor_copy(&copy, shared, (mt_dtype)17, &error), "not a dtype");
    SUCCEEDS(mt_tensor_copy(&copy, shared, MT_INT16, &error));
    mt_tensor_release(shared);
    CHECK(released == 1 && memcmp(mt_tensor_writable_data(copy), by_rows, sizeof by_rows) == 0);
    mt_tensor_release(copy);
}

static void check_wrap_refusals(void)
{
    static const int64_t odd[] = {12, 3}, endless[] = {INT64_MAX - 3, 4};
    float data[7] = {0};
    int released = 0;
    mt_tensor *tensor = NULL;
    const struct {
        mt_buffer buffer;
        const char *fragment;
    } cases[] = {{floats_at(NULL, NULL, false), "data is NULL"},
                 {floats_at((char *)data + 1, NULL, false), "multiples of 4"},
                 {floats_at(data, odd, false), "multiples of 4"},
                 {floats_at(data, endless, false), "strides"}};
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++)
        REFUSES(mt_tensor_wrap(&tensor, &cases[k].buffer, count_release, &released, &error),
                cases[k].fragment);
    REFUSES(mt_tensor_wrap(&tensor, NULL, count_release, &released, &error), "buffer is NULL");
    CHECK(tensor == NULL && released == 0);
}

static void check_versioned_dlpack(void)
{
    float data[6] = {0};
    int released = 0;
    mt_buffer buffer = floats_at(data, NULL, true);
    mt_tensor *tensor = NULL;
    struct DLManagedTensorVersioned *managed = NULL;
    SUCCEEDS(mt_tensor_wrap(&tensor, &buffer, count_release, &released, &error));
    REFUSES(mt_tensor_to_dlpack(NULL, tensor, &error), "result is NULL");
    REFUSES(mt_tensor_to_dlpack(&managed, NULL, &error), "tensor is NULL");
    SUCCEEDS(mt_tensor_to_dlpack(&managed, tensor, &error));
    mt_tensor_release(tensor);

    mt_dl_versioned *seen = (mt_dl_versioned *)managed;
    CHECK(seen->version.major == 1 && seen->flags == 1); /* bit 0 is read-only */
    CHECK(seen->dl_tensor.data == data && seen->dl_tensor.strides[0] == 3);
    CHECK(seen->dl_tensor.dtype.code == 2 && seen->dl_tensor.dtype.bits == 32);
    REFUSES(mt_tensor_from_dlpack(&tensor, NULL, &error), "NULL");
    REFUSES(mt_tensor_from_dlpack(NULL, managed, &error), "result is NULL");
    seen->dl_tensor.ndim = -1;
    REFUSES(mt_tensor_from_dlpack(&tensor, managed, &error), "-1");
    seen->dl_tensor.ndim = 2;
    SUCCEEDS(mt_tensor_from_dlpack(&tensor, managed, &error));
    CHECK(released == 0 && mt_tensor_data(tensor) == data && !mt_tensor_writable_data(tensor));
    mt_tensor_release(tensor);
    CHECK(released == 1);
}

static void check_legacy_dlpack(bool readonly)
{
    float data[] = {1, 2, 3, 4, 5, 6};
    int released = 0;
    mt_buffer buffer = floats_at(data, NULL, readonly);
    mt_tensor *tensor = NULL;
    struct DLManagedTensor *managed = NULL;
    SUCCEEDS(mt_tensor_wrap(&tensor, &buffer, count_release, &released, &error));
    REFUSES(mt_tensor_to_legacy_dlpack(NULL, tensor, &error), "result is NULL");
    REFUSES(mt_tensor_to_legacy_dlpack(&managed, NULL, &error), "tensor is NULL");
    SUCCEEDS(mt_tensor_to_legacy_dlpack(&managed, tensor, &error));
    mt_tensor_release(tensor);

    /* The legacy struct cannot say read-only, so that is a copy. */
    CHECK((((mt_dl_legacy *)managed)->dl_tensor.data == data) == !readonly);
    CHECK(released == (readonly ? 1 : 0));
    REFUSES(mt_tensor_from_legacy_dlpack(&tensor, NULL, &error), "NULL");
    SUCCEEDS(mt_tensor_from_legacy_dlpack(&tensor, managed, &error));
    CHECK(((const float *)mt_tensor_data(tensor))[5] == 6);
    mt_tensor_release(tensor);
    CHECK(released == 1);
}

static void check_tensor_functions(void)
{
    check_dtypes();
    check_create();
    check_create_refusals();
    check_wrap_share_and_copy();
    check_wrap_refusals();
    check_versioned_dlpack();
    check_legacy_dlpack(false);
    check_legacy_dlpack(true);
}
