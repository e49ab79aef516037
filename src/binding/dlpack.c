/* to_dlpack and from_dlpack: the exchange that needs no raw pointer. */
#include "binding/arguments.h"
#include "binding/capsule.h"
#include "binding/device.h"
#include "binding/exchange.h"
#include "binding/operands.h"
#include "binding/results.h"
#include "device/pending.h"

static void push_export(mtl_call *call, mt_export_options options)
{
    mt_view view;
    mtl_sized_tensor(call, 1, &view);
    /* A capsule can hold a copy, so it must pace the collector as a new tensor does. */
    mtl_push_handles(call, 0);
    mt_parcel *parcel = mtl_push_capsule(call, options.legacy)->parcel;
    MTL_RUN(call, mt_dlpack_export(call->context, &parcel->managed, &view, options));
}

void mtl_push_export(mtl_call *call, bool legacy, bool negative_strides)
{
    mt_export_options options = {.copy = mtl_copy_option(call),
                                 .readonly = mtl_flag_option(call, "readonly", false),
                                 .legacy = mtl_flag_option(call, "legacy", legacy),
                                 .negative_strides = negative_strides};
    push_export(call, options);
}

static int to_dlpack(mtl_call *call)
{
    mtl_push_export(call, false, false);
    return 1;
}

void mtl_push_import(mtl_call *call, mt_managed managed, mt_copy copy)
{
    mt_view view;
    MTL_CREATE(call, &view, mt_dlpack_import(call->context, &view, managed, copy));
    mtl_note_foreign_bytes(call->state, mt_dlpack_take(call->context, &view, managed));
}

static mt_status check_move(mtl_call *call, const mt_view *source, mt_device device, mt_copy copy)
{
    mt_text from = mt_device_text(mt_view_device(source));
    if (call->state->is_sandboxed && !mt_view_is_on_host(source))
        return mt_fail(call->context, MT_INVALID, "%s is not available in a sandbox", from.text);
    if (copy == MT_COPY_NEVER)
        return mt_fail(call->context, MT_NEEDS_COPY,
                       "expected device %s, got %s, and copy is false", mt_device_text(device).text,
                       from.text);
    return MT_OK;
}

/* Moving is part of the import, so that a capsule whose data cannot be moved stays unconsumed. */
static mt_status import_onto(mtl_call *call, mt_view *result, mt_managed managed, mt_copy copy,
                             const mt_device *device)
{
    MT_TRY(mt_dlpack_import(call->context, result, managed, copy));
    if (device == NULL || mt_device_equal(*device, mt_view_device(result)))
        return MT_OK;
    mt_view source;
    mt_view_alias(&source, result);
    mt_status status = check_move(call, &source, *device, copy);
    if (status == MT_OK && mt_storage_obstacles(source.storage) == MT_OBSTACLE_PENDING)
        status = mt_pending_wait(call->context, source.storage);
    if (status == MT_OK)
        status = mt_op_copy_to(call->context, result, &source, *device, false);
    mt_view_release(call->context, &source);
    return status;
}

/* The contents are read afresh on each attempt, because a finaliser may have consumed them. */
static int import_capsule(mtl_call *call, int index, mt_copy copy, const mt_device *device)
{
    const mtl_capsule *capsule = lua_touserdata(call->L, index);
    mt_view view;
    MTL_CREATE(call, &view,
               import_onto(call, &view, mtl_capsule_contents(call, capsule), copy, device));
    mt_managed managed = capsule->parcel->managed;
    mtl_capsule_consume(call->L, index);
    mtl_note_foreign_bytes(call->state, mt_dlpack_take(call->context, &view, managed));
    if (device)
        mtl_note_device_tensor(call, &view);
    return 1;
}

/* Calls a metamethod of the first argument, if it has it, and leaves the result on the stack. The
 * second argument is {copy = `copy`}, unless that is left open. */
static bool call_producer(mtl_call *call, const char *metamethod, mt_copy copy)
{
    lua_State *L = call->L;
    if (!luaL_getmetafield(L, 1, metamethod))
        return false;
    lua_pushvalue(L, 1);
    if (copy != MT_COPY_IF_NEEDED) {
        lua_createtable(L, 0, 1);
        lua_pushboolean(L, copy == MT_COPY_ALWAYS);
        lua_setfield(L, -2, "copy");
    }
    mtl_call_back(call, copy == MT_COPY_IF_NEEDED ? 1 : 2, 1);
    return true;
}

static _Noreturn void refuse_producer(mtl_call *call)
{
    int type = lua_type(call->L, 1);
    if (type == LUA_TLIGHTUSERDATA)
        mtl_raise(call,
                  "a bare pointer does not tell which struct it is; pass it to capsule first");
    if (type == MTL_TCDATA)
        mtl_raise(call, "for cdata, use from_managed or from_legacy of moontensor.ffi");
    mtl_raise_expected(call, 1, "a capsule or a value with a __dlpack metamethod");
}

/* One of our own tensors needs no export, which would copy if it is reversed or wrapped. */
static bool push_plain_alias(mtl_call *call, mt_copy copy)
{
    if (copy == MT_COPY_ALWAYS || !mtl_is_tensor(call, 1))
        return false;
    mt_view view;
    mtl_sized_tensor(call, 1, &view);
    return !(view.storage->flags & (MT_STORAGE_LOAN | MT_STORAGE_FROZEN)) &&
           mtl_push_view(call, &view);
}

/* Not through __dlpack, whose errors would name to_dlpack. An exclusive tensor can leave only as a
 * copy. */
static void push_own_export(mtl_call *call, mt_copy copy)
{
    mt_view view;
    mtl_sized_tensor(call, 1, &view);
    if (copy == MT_COPY_ALWAYS && !(view.storage->flags & MT_STORAGE_EXCLUSIVE))
        copy = MT_COPY_IF_NEEDED;
    push_export(call, (mt_export_options){.copy = copy});
}

/* Moves the tensor that an import left on top of the stack. */
static int move_imported(mtl_call *call, mt_copy copy, mt_device device)
{
    mt_view view;
    mtl_movable_tensor(call, lua_gettop(call->L), &view);
    if (!mt_device_equal(device, mt_view_device(&view)))
        mtl_check(call, check_move(call, &view, device, copy));
    return mtl_move_result(call, &view, device);
}

static int from_dlpack(mtl_call *call)
{
    lua_State *L = call->L;
    mt_copy copy = mtl_copy_option(call);
    mt_device named = mtl_device_option(call, MT_HOST);
    const mt_device *device = mtl_option(call, "device") ? &named : NULL;
    if (mtl_to_capsule(L, 1))
        return import_capsule(call, 1, copy, device);

    /* Python's objects import themselves, so that a refused PyCapsule stays unconsumed. */
    if (push_plain_alias(call, copy) || call_producer(call, "__moontensor_import", copy))
        return device ? move_imported(call, copy, *device) : 1;

    /* A producer is told not to copy, but never to copy: the import does that. */
    if (mtl_is_tensor(call, 1))
        push_own_export(call, copy);
    else if (!call_producer(call, "__dlpack", copy == MT_COPY_NEVER ? copy : MT_COPY_IF_NEEDED))
        refuse_producer(call);
    if (!mtl_to_capsule(L, -1))
        mtl_raise(call, "__dlpack must return a capsule, got %s",
                  mtl_value_text(call, lua_gettop(L)).text);
    return import_capsule(call, lua_gettop(L), copy, device);
}

static int dlpack_device(mtl_call *call)
{
    mt_view view;
    mtl_any_tensor(call, 1, &view);
    mt_device device = view.storage->device;
    mtl_push_count(call->L, device.type);
    mtl_push_count(call->L, device.id);
    return 2;
}

static const mtl_function functions[] = {
    {"to_dlpack", to_dlpack, "x", NULL, "copy readonly legacy", 0, 0},
    {"from_dlpack", from_dlpack, "x", NULL, "copy device", 0, 0},
    {"dlpack_device", dlpack_device, "x", NULL, NULL, 0, 0},
};

void mtl_open_dlpack(const mtl_builder *builder)
{
    mtl_register(builder, functions, MT_COUNT_OF(functions));
    mtl_push_function(builder->L, builder->state, &functions[0]);
    lua_setfield(builder->L, builder->metatable, "__dlpack");
}
