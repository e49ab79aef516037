/* The elementwise functions, with their short names, in-place methods and operators, all made from
 * kernel/elementwise/rows.h. */
#include "binding/functions/elementwise.h"

#include "binding/call/arguments.h"
#include "binding/module.h"
#include "binding/call/operands.h"
#include "binding/call/results.h"

/* For each signature: the required, optional and named arguments. */
#define ARGUMENTS_UNARY "x", NULL, ""
#define ARGUMENTS_BINARY "x1 x2", NULL, ""
#define ARGUMENTS_BOUNDED "x", "min max", ""
#define ARGUMENTS_CONDITIONAL "condition x1 x2", NULL, ""
#define ARGUMENTS_ROUNDING "x", "decimals", ""
#define ARGUMENTS_REPLACING "x", NULL, "nan posinf neginf "
#define ARGUMENTS_TOLERANT "x1 x2", NULL, "rtol atol equal_nan "

/* In round(x, out), as in every other function of one argument, the second is the output. */
static void locate_decimals(mtl_call *call, mtl_inputs *inputs)
{
    int index = mtl_option(call, "decimals");
    if (index == 2 && call->function->flags & MTL_TRAILING_OUT && mtl_is_tensor(call, index) &&
        !mtl_option(call, "out")) {
        call->options[0] = (struct mtl_option){"out", 3, index};
    } else if (index != 0) {
        inputs->op = MT_OP_round_decimals;
        inputs->indices[1] = inputs->indices[2] = index;
    }
}

MT_INLINE void locate_inputs(mtl_call *call, mtl_inputs *inputs, mt_op op)
{
    int *indices = inputs->indices;
    inputs->op = op;
    inputs->by_value = false;
    inputs->literal = -1;
    for (int k = 0; k < MT_MAX_INPUTS; k++)
        indices[k] = k + 1;
    if (op == MT_OP_clip) {
        indices[1] = mtl_option(call, "min");
        indices[2] = mtl_option(call, "max");
    } else if (op == MT_OP_round) {
        locate_decimals(call, inputs);
    } else if (op == MT_OP_nan_to_num) {
        indices[1] = mtl_option(call, "nan");
        indices[2] = mtl_option(call, "posinf");
        indices[3] = mtl_option(call, "neginf");
    } else if (op == MT_OP_isclose) {
        indices[2] = mtl_option(call, "rtol");
        indices[3] = mtl_option(call, "atol");
        indices[4] = mtl_flag_option(call, "equal_nan", false) ? mtl_option(call, "equal_nan") : 0;
    }
}

/* Returns whether every input is a tensor. */
static bool read_tensors(mtl_call *call, mtl_inputs *inputs)
{
    bool is_complete = true;
    for (int k = 0; k < mt_ops[inputs->op].inputs; k++) {
        int index = inputs->indices[k];
        bool can_be_tensor = index != 0 && (k == 0 || inputs->op != MT_OP_round_decimals);
        mtl_handle *handle = can_be_tensor ? mtl_to_handle(call->L, call->state, index) : NULL;
        if (handle && k < mt_ops[inputs->op].first_value)
            mtl_mask(call, index, &inputs->views[k]);
        else if (handle)
            mtl_resolve(call, index, handle, &inputs->views[k]);
        inputs->dtypes[k] = handle ? inputs->views[k].dtype : MT_NO_DTYPE;
        is_complete &= handle != NULL;
    }
    return is_complete;
}

static void make_plan(mtl_call *call, mt_plan *plan, const mtl_inputs *inputs, mt_dtype out)
{
    mtl_check(call,
              mt_op_plan(call->context, plan, inputs->op, inputs->dtypes, out, inputs->by_value));
}

static MT_NOINLINE void run_guarded(mtl_call *call, mt_plan *plan, const mtl_inputs *inputs,
                                    const mt_view *out, const mt_view *where)
{
    mt_guard guard;
    mt_overflow overflow = {0};
    mtl_guard_plan(call, &guard, plan, inputs, out->dtype, &overflow);
    MTL_RUN(call, mt_guarded_run(call->context, plan, out, inputs->views, where));
}

static MT_NOINLINE void create_guarded(mtl_call *call, mt_plan *plan, const mtl_inputs *inputs)
{
    mt_view result;
    mt_guard guard;
    mt_overflow overflow = {0};
    mtl_guard_plan(call, &guard, plan, inputs, MT_NO_DTYPE, &overflow);
    MTL_CREATE(call, &result, mt_guarded_create(call->context, plan, &result, inputs->views));
    mtl_collapse(call, lua_gettop(call->L));
}

static int write_result(mtl_call *call, mtl_inputs *inputs, int out_index)
{
    mt_view out, mask;
    mt_plan plan;
    mtl_writable_tensor(call, out_index, &out);
    if (!read_tensors(call, inputs))
        mtl_read_literals(call, inputs, out.dtype);
    const mt_view *where = mtl_where_option(call, &mask);
    make_plan(call, &plan, inputs, out.dtype);
    if (mtl_needs_guard(inputs, &plan, out.dtype)) {
        run_guarded(call, &plan, inputs, &out, where);
    } else {
        MTL_RUN(call, mt_plan_run(call->context, &plan, &out, inputs->views, where));
    }
    lua_pushvalue(call->L, out_index);
    return 1;
}

void mtl_read_inputs(mtl_call *call, mtl_inputs *inputs)
{
    if (!read_tensors(call, inputs))
        mtl_read_literals(call, inputs, MT_NO_DTYPE);
}

int mtl_push_elementwise(mtl_call *call, const mtl_inputs *inputs)
{
    mt_view result;
    mt_plan plan;
    make_plan(call, &plan, inputs, MT_NO_DTYPE);
    if (mtl_needs_guard(inputs, &plan, MT_NO_DTYPE)) {
        create_guarded(call, &plan, inputs);
        return 1;
    }
    int axes = 0;
    for (int k = 0; k < plan.inputs; k++)
        axes |= inputs->views[k].ndim;
    if (axes != 0) {
        MTL_CREATE(call, &result, mt_plan_create(call->context, &plan, &result, inputs->views));
        return 1;
    }
    mt_element element;
    mt_view_of_memory(&result, &element, plan.result, (mt_shape){0, NULL});
    MTL_RUN(call, mt_plan_run(call->context, &plan, &result, inputs->views, NULL));
    return mtl_push_element(call, plan.result, &element);
}

static int run_function(mtl_call *call)
{
    mtl_inputs inputs;
    locate_inputs(call, &inputs, (mt_op)call->function->variant);
    int out = mtl_option(call, "out");
    if (out != 0)
        return write_result(call, &inputs, out);
    mtl_forbid_where(call);
    mtl_read_inputs(call, &inputs);
    return mtl_push_elementwise(call, &inputs);
}

static int run_in_place(mtl_call *call)
{
    mtl_inputs inputs;
    locate_inputs(call, &inputs, (mt_op)call->function->variant);
    return write_result(call, &inputs, 1);
}

static int run_operator(mtl_call *call)
{
    call->name = mt_ops[call->function->variant].name;
    return run_function(call);
}

bool mtl_locate_inputs(mtl_call *call, mtl_inputs *inputs)
{
    if (call->function->run != run_function && call->function->run != run_operator)
        return false;
    locate_inputs(call, inputs, (mt_op)call->function->variant);
    return true;
}

static int push_whether_all(mtl_call *call, const mtl_inputs *inputs)
{
    mt_plan plan;
    bool holds = false;
    make_plan(call, &plan, inputs, MT_NO_DTYPE);
    MTL_RUN(call, mt_plan_holds(call->context, &plan, &holds, inputs->views));
    lua_pushboolean(call->L, holds);
    return 1;
}

static int allclose(mtl_call *call)
{
    mtl_inputs inputs;
    locate_inputs(call, &inputs, MT_OP_isclose);
    mtl_read_inputs(call, &inputs);
    return push_whether_all(call, &inputs);
}

/* Turns an equality into isclose with no tolerance, under which NaN matches NaN. */
static void let_nans_match(mtl_inputs *inputs)
{
    static const uint8_t settings[] = {0, 0, 1};
    inputs->op = MT_OP_isclose;
    for (int k = 2; k < MT_INPUTS_TOLERANT; k++)
        mt_view_of_memory(&inputs->views[k], (void *)&settings[k - 2], MT_BOOL,
                          (mt_shape){0, NULL});
}

static int array_equal(mtl_call *call)
{
    mtl_inputs inputs;
    bool nans_match = mtl_flag_option(call, "equal_nan", false);
    locate_inputs(call, &inputs, MT_OP_eq);
    mtl_read_inputs(call, &inputs);
    if (!mt_shape_equal(mt_shape_of(&inputs.views[0]), mt_shape_of(&inputs.views[1]))) {
        lua_pushboolean(call->L, false);
        return 1;
    }
    if (nans_match && mt_dtype_is(inputs.dtypes[0], MT_KIND_INEXACT) &&
        mt_dtype_is(inputs.dtypes[1], MT_KIND_INEXACT))
        let_nans_match(&inputs);
    return push_whether_all(call, &inputs);
}

/* A tensor is always truthy, so assert(tn.equal(a, b)) could never fail. */
static int refuse_equal(mtl_call *call)
{
    mtl_raise(call, "use eq to compare element by element, or array_equal for one boolean");
}

/* Lua turns the result of < into a boolean, and a > b into b < a. */
static int refuse_order(mtl_call *call)
{
    call->name = "comparison";
    mtl_raise(call, "<, <=, > and >= cannot give a tensor; use lt, le, gt or ge, as in a:lt(b)");
}

#define WITH_OPTIONS(extra, required, optional, options) required, optional, options extra
#define EXPAND(macro, ...) macro(__VA_ARGS__)
#define FUNCTION(text, op, signature)                                              \
    {text, run_function, EXPAND(WITH_OPTIONS, "out where", ARGUMENTS_##signature), \
     MTL_TRAILING_OUT, op},
#define METHOD(text, op, signature)                                                \
    {text "_", run_in_place, EXPAND(WITH_OPTIONS, "where", ARGUMENTS_##signature), \
     MTL_METHOD_ONLY, op},

/* Which rules have an in-place form. */
#define IN_PLACE_SAME METHOD
#define IN_PLACE_CLIP METHOD
#define IN_PLACE_NUMERIC METHOD
#define IN_PLACE_INEXACT METHOD
#define IN_PLACE_QUOTIENT METHOD
#define IN_PLACE_PART METHOD
#define IN_PLACE_COMPARE METHOD
#define IN_PLACE_LOGICAL METHOD
#define IN_PLACE_CHOICE(...)
#define IN_PLACE_JOIN(...)
#define IN_PLACE_TEST(...)
#define IN_PLACE_CLOSE(...)

static const mtl_function functions[] = {
#define ROW(name, signature, rule, ...) \
    FUNCTION(#name, MT_OP_##name, signature) IN_PLACE_##rule(#name, MT_OP_##name, signature)
#define INNER(...)
#define SHORT(name, shorter) \
    FUNCTION(#shorter, MT_OP_##name, BINARY) METHOD(#shorter, MT_OP_##name, BINARY)
#define OPERATOR(name, event) \
    {#event, run_operator, "x1 x2", NULL, NULL, MTL_METAMETHOD, MT_OP_##name},
#include "kernel/elementwise/rows.h"
    {"allclose", allclose, "x1 x2", NULL, "rtol atol equal_nan", 0, 0},
    {"array_equal", array_equal, "x1 x2", NULL, "equal_nan", 0, 0},
    {"equal", refuse_equal, NULL, NULL, NULL, MTL_VARIADIC, 0},
    {"__lt", refuse_order, NULL, NULL, NULL, MTL_METAMETHOD, 0},
    {"__le", refuse_order, NULL, NULL, NULL, MTL_METAMETHOD, 0},
};

void mtl_open_elementwise(const mtl_builder *builder)
{
    for (int k = 0; k < MT_COUNT_OF(functions); k++) {
        const mtl_function *function = &functions[k];
        bool is_one_operation = function->run == run_function || function->run == run_operator ||
                                function->run == run_in_place;
        if (is_one_operation && mt_ops[function->variant].inputs <= 2)
            mtl_register_plain(builder, function);
        else
            mtl_register(builder, function, 1);
    }
}
