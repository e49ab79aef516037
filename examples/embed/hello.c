/* A complete host; docs/embedding.md says how to build it. */
#include <moontensor_lua.h>

#include <lualib.h>
#include <stdio.h>

int main(void)
{
    float samples[] = {3, -4, 12};
    mt_buffer buffer = {samples, MT_FLOAT32, 1, (int64_t[]){3}, .readonly = true};
    mt_lua_options options = {.memory_limit = 64 << 20, .threads = 1, .sandboxed = true};
    mt_lua_wanted wanted = {"float32", 1, (int64_t[]){3}, .contiguous = true};
    mt_error error = {"the script failed"};
    mt_loan *loan = NULL;
    const mt_tensor *result = NULL;

    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    luaL_loadstring(L, "local tn, x = ... return x / tn.sqrt((x * x):sum())");
    bool ok = mt_lua_open(L, &options, &error) == MT_OK &&
              mt_lua_lend(L, &loan, &buffer, &error) == MT_OK && lua_pcall(L, 2, 1, 0) == 0 &&
              mt_lua_to(L, -1, &result, &wanted, &error) == MT_OK;
    const float *unit = ok ? mt_tensor_data(result) : NULL;
    if (unit)
        printf("%.3f %.3f %.3f\n", unit[0], unit[1], unit[2]);
    else
        puts(error.message);
    mt_loan_end(loan);
    lua_close(L);
    return !ok;
}
