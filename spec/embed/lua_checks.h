/* Checks of the functions in moontensor_lua.h that need the module open. */
#include "check.h"

/* Replaces the value on top of the stack with an expression of it, `x`. */
static void apply(lua_State *L, const char *expression)
{
    char source[256];
    (void)snprintf(source, sizeof source, "local tn, x = require 'moontensor', ... return %s",
                   expression);
    CHECK(luaL_loadstring(L, source) == 0);
    lua_insert(L, -2);
    record(lua_pcall(L, 1, 1, 0) == 0, expression, __FILE__, __LINE__);
}

static void push_value(lua_State *L, const char *expression)
{
    lua_pushnil(L);
    apply(L, expression);
}

/* Whether an expression of the value on top of the stack is true. */
static bool holds(lua_State *L, const char *expression)
{
    lua_pushvalue(L, -1);
    apply(L, expression);
    bool result = lua_isboolean(L, -1) && lua_toboolean(L, -1);
    lua_pop(L, 1);
    return result;
}

static void check_push(lua_State *L)
{
    float data[] = {1, 2, 3, 4, 5, 6};
    int released = 0;
    mt_buffer buffer = floats_at(data, NULL, false);
    mt_tensor *tensor = NULL;
    REFUSES(mt_lua_push(L, NULL, &error), "mt_lua_push: tensor is NULL");
    SUCCEEDS(mt_tensor_wrap(&tensor, &buffer, count_release, &released, &error));
    SUCCEEDS(mt_lua_push(L, tensor, &error));
    mt_tensor_release(tensor);
    CHECK(mt_lua_is_tensor(L, -1) && holds(L, "x:mul_(2):sum() == 42") && data[5] == 12);
    CHECK(released == 0 && holds(L, "pcall(x.free, x)") && released == 1);
    CHECK(mt_lua_is_tensor(L, -1));
    lua_pop(L, 1);
}

static void check_create_in_state(lua_State *L)
{
    static const int64_t huge[] = {INT64_C(1) << 62};
    const mt_tensor *tensor = NULL;
    REFUSES(mt_lua_create(L, NULL, MT_INT8, 0, NULL, &error), "result is NULL");
    REFUSES(mt_lua_create(L, &tensor, (mt_dtype)17, 0, NULL, &error), "not a dtype");
    REFUSES(mt_lua_create(L, &tensor, MT_INT8, 2, NULL, &error), "shape is NULL");
    FAILS(mt_lua_create(L, &tensor, MT_INT8, 1, huge, &error), MT_NO_MEMORY, "mt_lua_create");
    SUCCEEDS(mt_lua_create(L, &tensor, MT_UINT8, 2, TWO_BY_THREE, &error));
    ((uint8_t *)mt_tensor_writable_data(tensor))[4] = 9;
    CHECK(holds(L, "x == tn.tensor({{0, 0, 0}, {0, 9, 0}}, 'uint8')"));
    lua_pop(L, 1);
}

static void check_to_outlasts_free(lua_State *L)
{
    static const int64_t rows_of_two[] = {-1, 2};
    mt_lua_wanted wanted = {"float64", 2, rows_of_two, true, true, false};
    const mt_tensor *tensor = NULL;
    push_value(L, "tn.range(1, 6):reshape(3, 2)");
    lua_pushvalue(L, -1);
    SUCCEEDS(mt_lua_to(L, -2, &tensor, &wanted, &error));
    CHECK(holds(L, "pcall(x.free, x)"));
    apply(L, "tn.zeros(6), collectgarbage()");
    CHECK(mt_tensor_shape(tensor)[0] == 3 && ((const double *)mt_tensor_data(tensor))[5] == 6);
    lua_pop(L, 2);

    push_value(L, "tn.zeros{1, 2, 1, 2, 1, 3}");
    SUCCEEDS(mt_lua_to(L, -1, &tensor, NULL, NULL));
    CHECK(mt_tensor_ndim(tensor) == 6 && mt_tensor_shape(tensor)[5] == 3);
    lua_pop(L, 1);
}

static void check_to_refusals(lua_State *L)
{
    static const char *const cases[][2] = {
        {"{1, 2}", "tensor"},
        {"io.stdout", "tensor"},
        {"tn.zeros{2, 3}", "expected dtype float32, got float64"},
        {"tn.zeros({3, 2}, 'float32')", "expected shape (2, 3), got (3, 2)"},
        {"tn.zeros(6, 'float32')", "got (6)"},
        {"tn.zeros({3, 2}, 'float32').T", "contiguous"},
        {"tn.zeros({2, 3}, 'float32'):readonly()", "read-only"},
        {"tn.exclusive(tn.zeros({2, 3}, 'float32'))", "exclusive"},
        {"(function(t) t:free() return t end)(tn.zeros(1))", "freed"}};
    mt_lua_wanted wanted = {"float32", 2, TWO_BY_THREE, true, true, false};
    const mt_tensor *tensor = NULL;
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        push_value(L, cases[k][0]);
        REFUSES(mt_lua_to(L, -1, &tensor, &wanted, &error), cases[k][1]);
        CHECK(tensor == NULL && mt_lua_is_tensor(L, -1) == (k >= 2));
        lua_pop(L, 1);
    }
    push_value(L, "tn.zeros({2, 3}, 'float32')");
    const int nowhere[] = {0, lua_gettop(L) + 1, -lua_gettop(L) - 1};
    for (int k = 0; k < 3; k++) {
        REFUSES(mt_lua_to(L, nowhere[k], &tensor, NULL, &error), "got nil");
        CHECK(!mt_lua_is_tensor(L, nowhere[k]));
    }
    REFUSES(mt_lua_to(L, -1, NULL, NULL, &error), "result is NULL");
    wanted.ndim = 1000;
    REFUSES(mt_lua_to(L, -1, &tensor, &wanted, &error), "got 1000");
    lua_pop(L, 1);
}

static void check_read(lua_State *L)
{
    mt_lua_wanted wanted = {"float64", 2, TWO_BY_THREE, true, false, false};
    const mt_tensor *tensor = NULL;
    static const struct {
        const char *source;
        bool is_shared;
    } cases[] = {{"tn.tensor{{1, 2, 3}, {4, 5, 6}}", true},
                 {"tn.tensor{{1, 4}, {2, 5}, {3, 6}}.T", false},
                 {"tn.exclusive(tn.tensor{{1, 2, 3}, {4, 5, 6}})", false}};
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        push_value(L, cases[k].source);
        lua_pushvalue(L, -1);
        SUCCEEDS(mt_lua_read(L, -2, &tensor, &wanted, &error));
        const double *elements = (const double *)mt_tensor_data(tensor);
        CHECK(mt_tensor_is_contiguous(tensor) && elements[1] == 2);
        CHECK(holds(L, "x:fill_(0):sum() == 0") && elements[1] == (cases[k].is_shared ? 0 : 2));
        lua_pop(L, 2);
    }
    push_value(L, "tn.zeros{2, 3}.T");
    REFUSES(mt_lua_read(L, -1, &tensor, &wanted, &error), "expected shape (2, 3), got (3, 2)");
    REFUSES(mt_lua_read(L, -1, NULL, NULL, &error), "result is NULL");
    wanted.writable = true;
    REFUSES(mt_lua_read(L, -1, &tensor, &wanted, &error), "use mt_lua_to");
    SUCCEEDS(mt_lua_read(L, -1, &tensor, NULL, &error));
    CHECK(!mt_tensor_is_contiguous(tensor));
    lua_pop(L, 1);
}

static void check_unsized(lua_State *L)
{
    static const int64_t shape[] = {-1, 3, -2};
    REFUSES(mt_lua_push_unsized(L, MT_INT8, 3, shape, &error), "-2");
    REFUSES(mt_lua_push_unsized(L, MT_INT8, 2, NULL, &error), "shape is NULL");
    SUCCEEDS(mt_lua_push_unsized(L, MT_INT8, 2, shape, &error));
    CHECK(holds(L, "x:accepts(tn.zeros({7, 3}, 'int8')) and not x:accepts(tn.zeros{7, 3})"));
    lua_pop(L, 1);
}

static void check_getting_options(lua_State *L)
{
    mt_lua_options options;
    REFUSES(mt_lua_get_options(L, NULL, &error), "result is NULL");
    push_value(L, "tn.configure{threads = 3, memory_limit = 1e9}");
    SUCCEEDS(mt_lua_get_options(L, &options, &error));
    CHECK(options.threads == 3 && options.memory_limit == 1000000000 && !options.sandboxed);
    apply(L, "tn.configure(x)");
    SUCCEEDS(mt_lua_get_options(L, &options, &error));
    CHECK(options.memory_limit == 0 && !options.interrupt && !options.allocator);
    lua_pop(L, 1);
}

static void check_pace(lua_State *L)
{
    REFUSES(mt_lua_pace(L, -1, &error), "negative");
    push_value(L, "collectgarbage() and setmetatable({{}}, {__mode = 'v'})");
    for (int k = 0; k < 8; k++)
        SUCCEEDS(mt_lua_pace(L, INT64_C(1) << 30, &error));
    lua_rawgeti(L, -1, 1);
    CHECK(lua_isnil(L, -1));
    lua_pop(L, 2);
}

static int first_byte(lua_State *L)
{
    mt_lua_wanted wanted = {"uint8", 2, TWO_BY_THREE, false, false, false};
    lua_pushinteger(L, *(const uint8_t *)mt_tensor_data(mt_lua_check(L, 1, &wanted)));
    return 1;
}

static void check_argument(lua_State *L)
{
    lua_pushcfunction(L, first_byte);
    CHECK(holds(L, "x(tn.full({2, 3}, 7, 'uint8')) == 7"));
    CHECK(holds(L, "select(2, pcall(x, tn.zeros(1))):find('bad argument #1.*uint8') ~= nil"));
    CHECK(holds(L, "select(2, pcall(x)):find('bad argument #1') ~= nil"));
    lua_pop(L, 1);
}

static void check_loan(lua_State *L)
{
    float data[] = {1, 2, 3, 4, 5, 6};
    mt_buffer buffer = floats_at(data, NULL, false), nothing = floats_at(NULL, NULL, false);
    mt_loan *loan = NULL;
    const mt_tensor *lent = NULL;
    mt_tensor *kept = NULL, *late = NULL;
    struct DLManagedTensorVersioned *managed = NULL;
    REFUSES(mt_lua_lend(L, NULL, &buffer, &error), "loan is NULL");
    REFUSES(mt_lua_lend(L, &loan, NULL, &error), "buffer is NULL");
    REFUSES(mt_lua_lend(L, &loan, &nothing, &error), "data is NULL");
    mt_loan_end(loan);

    SUCCEEDS(mt_lua_lend(L, &loan, &buffer, &error));
    SUCCEEDS(mt_lua_to(L, -1, &lent, NULL, &error));
    SUCCEEDS(mt_tensor_share(&kept, lent, &error));
    CHECK(mt_tensor_writable_data(lent) == data && mt_tensor_data(kept) != data);
    mt_loan_end(loan);
    CHECK(!mt_tensor_data(lent) && !mt_tensor_writable_data(lent) && mt_tensor_size(lent) == 6);
    CHECK(((const float *)mt_tensor_data(kept))[5] == 6);
    REFUSES(mt_tensor_share(&late, lent, &error), "loan has ended");
    REFUSES(mt_tensor_copy(&late, lent, MT_FLOAT32, &error), "loan has ended");
    REFUSES(mt_tensor_to_dlpack(&managed, lent, &error), "loan has ended");
    REFUSES(mt_lua_push(L, lent, &error), "loan has ended");
    REFUSES(mt_lua_to(L, -1, &lent, NULL, &error), "loan has ended");
    mt_tensor_release(kept);
    lua_pop(L, 1);
}

static void check_lua_functions(lua_State *L)
{
    static void (*const groups[])(lua_State *) = {
        check_push,        check_create_in_state, check_to_outlasts_free,
        check_to_refusals, check_argument,        check_loan,
        check_read,        check_unsized,         check_getting_options,
        check_pace};
    int top = lua_gettop(L);
    for (size_t k = 0; k < sizeof groups / sizeof *groups; k++) {
        groups[k](L);
        CHECK(lua_gettop(L) == top);
    }
}
