/* What a model says of its inputs and outputs. */
#include "model.h"

#include <inttypes.h>
#include <stdio.h>

#define ELEMENT(name) ONNX_TENSOR_ELEMENT_DATA_TYPE_##name

static const struct {
    ONNXTensorElementDataType type;
    mt_dtype dtype;
} DTYPES[] = {
    {ELEMENT(BOOL), MT_BOOL},
    {ELEMENT(INT8), MT_INT8},
    {ELEMENT(INT16), MT_INT16},
    {ELEMENT(INT32), MT_INT32},
    {ELEMENT(INT64), MT_INT64},
    {ELEMENT(UINT8), MT_UINT8},
    {ELEMENT(UINT16), MT_UINT16},
    {ELEMENT(UINT32), MT_UINT32},
    {ELEMENT(UINT64), MT_UINT64},
    {ELEMENT(FLOAT16), MT_FLOAT16},
    {ELEMENT(BFLOAT16), MT_BFLOAT16},
    {ELEMENT(FLOAT), MT_FLOAT32},
    {ELEMENT(DOUBLE), MT_FLOAT64},
    {ELEMENT(COMPLEX64), MT_COMPLEX64},
    {ELEMENT(COMPLEX128), MT_COMPLEX128},
    {ELEMENT(FLOAT8E4M3FN), MT_FLOAT8_E4M3FN},
    {ELEMENT(FLOAT8E5M2), MT_FLOAT8_E5M2},
};

static bool find_dtype(mt_dtype *result, ONNXTensorElementDataType type)
{
    for (size_t k = 0; k < sizeof DTYPES / sizeof *DTYPES; k++) {
        if (DTYPES[k].type == type) {
            *result = DTYPES[k].dtype;
            return true;
        }
    }
    return false;
}

static void check_engine(mto_call *call, OrtStatus *status)
{
    mto_check(call, mto_succeeded(status, &call->error));
}

/* Moves the value on top of the stack into the table below it. */
static void keep(lua_State *L)
{
    (void)luaL_ref(L, -2);
}

static const char *keep_text(lua_State *L, const char *text)
{
    lua_pushstring(L, text);
    const char *kept = lua_tostring(L, -1);
    keep(L);
    return kept;
}

/* Older engines report no axes where they do not know the shape. */
static bool has_shape(const OrtTensorTypeAndShapeInfo *info, size_t ndim)
{
#if ORT_API_VERSION >= 24
    return ndim > 0 || mto_api->TensorTypeAndShape_HasShape(info);
#else
    (void)info;
    return ndim > 0;
#endif
}

static void read_shape(mto_call *call, mto_port *port, const OrtTensorTypeAndShapeInfo *info)
{
    size_t ndim = 0;
    check_engine(call, mto_api->GetDimensionsCount(info, &ndim));
    if (ndim > MT_MAX_AXES) {
        port->obstacle = "a tensor with too many axes";
        return;
    }
    port->ndim = has_shape(info, ndim) ? (int)ndim : -1;
    check_engine(call, mto_api->GetDimensions(info, port->shape, ndim));
    check_engine(call, mto_api->GetSymbolicDimensions(info, port->axis_names, ndim));
    for (size_t axis = 0; axis < ndim; axis++) {
        const char *name = port->axis_names[axis];
        port->axis_names[axis] = name && *name ? keep_text(call->L, name) : NULL;
        if (port->shape[axis] < 0)
            port->shape[axis] = -1;
    }
}

static void read_tensor(mto_call *call, mto_port *port, const OrtTypeInfo *type)
{
    const OrtTensorTypeAndShapeInfo *info = NULL;
    check_engine(call, mto_api->CastTypeInfoToTensorInfo(type, &info));
    check_engine(call, mto_api->GetTensorElementType(info, &port->type));
    if (find_dtype(&port->dtype, port->type))
        read_shape(call, port, info);
    else if (port->type == ELEMENT(STRING))
        port->obstacle = "a tensor of strings";
    else
        port->obstacle = "a tensor of an unknown dtype";
}

static void replace_reading(mto_model *model, OrtTypeInfo *type)
{
    mto_api->ReleaseTypeInfo(model->reading);
    model->reading = type;
}

static void unwrap_optional(mto_call *call, mto_model *model)
{
    const OrtOptionalTypeInfo *optional = NULL;
    OrtTypeInfo *contained = NULL;
    check_engine(call, mto_api->CastTypeInfoToOptionalTypeInfo(model->reading, &optional));
    check_engine(call, mto_api->GetOptionalContainedTypeInfo(optional, &contained));
    replace_reading(model, contained);
}

static void read_type(mto_call *call, mto_model *model, mto_port *port)
{
    ONNXType kind = ONNX_TYPE_UNKNOWN;
    check_engine(call, mto_api->GetOnnxTypeFromTypeInfo(model->reading, &kind));
    if (kind == ONNX_TYPE_OPTIONAL) {
        port->is_optional = true;
        unwrap_optional(call, model);
        check_engine(call, mto_api->GetOnnxTypeFromTypeInfo(model->reading, &kind));
    }
    if (kind == ONNX_TYPE_TENSOR)
        read_tensor(call, port, model->reading);
    else
        port->obstacle = kind == ONNX_TYPE_SEQUENCE       ? "a sequence"
                         : kind == ONNX_TYPE_MAP          ? "a map"
                         : kind == ONNX_TYPE_SPARSETENSOR ? "a sparse tensor"
                                                          : "an opaque value";
    replace_reading(model, NULL);
}

/* The engine's functions for one group of ports. */
typedef struct group {
    OrtStatus *(ORT_API_CALL *count)(const OrtSession *, size_t *);
    OrtStatus *(ORT_API_CALL *name)(const OrtSession *, size_t, OrtAllocator *, char **);
    OrtStatus *(ORT_API_CALL *type)(const OrtSession *, size_t, OrtTypeInfo **);
} group;

static const char *read_name(mto_call *call, const mto_model *model, const group *ports, size_t k)
{
    OrtAllocator *allocator = NULL;
    char *name = NULL;
    check_engine(call, mto_api->GetAllocatorWithDefaultOptions(&allocator));
    check_engine(call, ports->name(model->session.engine, k, allocator, &name));
    size_t size = strlen(name) + 1;
    allocator->Free(allocator, name);

    /* Asked for twice, so that none of the engine's memory is held while Lua allocates. */
    char *kept = lua_newuserdata(call->L, size);
    keep(call->L);
    check_engine(call, ports->name(model->session.engine, k, allocator, &name));
    memcpy(kept, name, size);
    allocator->Free(allocator, name);
    return kept;
}

static int count_of(mto_call *call, const mto_model *model, const group *ports)
{
    size_t count = 0;
    check_engine(call, ports->count(model->session.engine, &count));
    return (int)count;
}

/* `unlisted` may be NULL. */
static mto_ports read_ports(mto_call *call, mto_model *model, const group *listed,
                            const group *unlisted)
{
    mto_ports ports = {.listed = count_of(call, model, listed)};
    ports.count = ports.listed + (unlisted ? count_of(call, model, unlisted) : 0);
    ports.at = lua_newuserdata(call->L, (size_t)ports.count * sizeof *ports.at);
    keep(call->L);
    for (int k = 0; k < ports.count; k++) {
        bool is_weight = unlisted && k >= ports.listed;
        const group *from = is_weight ? unlisted : listed;
        size_t place = (size_t)(is_weight ? k - ports.listed : k);
        ports.at[k] = (mto_port){read_name(call, model, from, place), .is_optional = is_weight};
        check_engine(call, from->type(model->session.engine, place, &model->reading));
        read_type(call, model, &ports.at[k]);
    }
    return ports;
}

void mto_read_ports(mto_call *call, mto_model *model)
{
    const OrtApi *api = mto_api;
    group inputs = {api->SessionGetInputCount, api->SessionGetInputName,
                    api->SessionGetInputTypeInfo};
    group weights = {api->SessionGetOverridableInitializerCount,
                     api->SessionGetOverridableInitializerName,
                     api->SessionGetOverridableInitializerTypeInfo};
    group outputs = {api->SessionGetOutputCount, api->SessionGetOutputName,
                     api->SessionGetOutputTypeInfo};
    model->inputs = read_ports(call, model, &inputs, &weights);
    model->outputs = read_ports(call, model, &outputs, NULL);
}

const mto_port *mto_find_port(lua_State *L, const mto_ports *ports, int index)
{
    size_t length = 0;
    const char *name = lua_type(L, index) == LUA_TSTRING ? lua_tolstring(L, index, &length) : NULL;
    for (int k = 0; name && k < ports->count; k++)
        if (strcmp(ports->at[k].name, name) == 0 && strlen(name) == length)
            return &ports->at[k];
    return NULL;
}

void mto_push_names(mto_call *call, const mto_ports *ports)
{
    lua_createtable(call->L, ports->listed, 0);
    for (int k = 0; k < ports->listed; k++) {
        lua_pushstring(call->L, ports->at[k].name);
        lua_rawseti(call->L, -2, k + 1);
    }
}

static void push_description(mto_call *call, const mto_port *port)
{
    if (port->obstacle)
        lua_pushstring(call->L, port->obstacle);
    else if (port->ndim < 0)
        lua_pushfstring(call->L, "a %s tensor of any shape",
                        call->tensors->dtype_string(port->dtype));
    else
        mto_check(call, mt_lua_push_unsized(call->L, port->dtype, port->ndim, port->shape,
                                            &call->error) == MT_OK);
}

void mto_push_descriptions(mto_call *call, const mto_ports *ports)
{
    lua_createtable(call->L, 0, ports->listed);
    for (int k = 0; k < ports->listed; k++) {
        push_description(call, &ports->at[k]);
        lua_setfield(call->L, -2, ports->at[k].name);
    }
}

const char *mto_names_text(lua_State *L, const mto_ports *ports)
{
    lua_pushstring(L, ports->listed > 0 ? "" : "none");
    for (int k = 0; k < ports->listed; k++) {
        lua_pushfstring(L, "%s%s", k > 0 ? ", " : "", ports->at[k].name);
        lua_concat(L, 2);
    }
    return lua_tostring(L, -1);
}

const char *mto_shape_text(lua_State *L, int ndim, const int64_t *shape, const char *const *names)
{
    lua_pushliteral(L, "(");
    for (int axis = 0; axis < ndim; axis++) {
        char length[24];
        (void)snprintf(length, sizeof length, "%" PRId64, shape[axis]);
        lua_pushfstring(L, "%s%s", axis > 0 ? ", " : "",
                        names && names[axis] ? names[axis] : length);
        lua_concat(L, 2);
    }
    lua_pushliteral(L, ")");
    lua_concat(L, 2);
    return lua_tostring(L, -1);
}
