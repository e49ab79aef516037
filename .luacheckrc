-- The sources run on every Lua, and test for what only some of them have.
std = "max"
max_line_length = 100
self = false
read_globals = { table = { fields = { "create" } } }

-- LuaJIT miscompiles loops over these; see src/binding/functions/iteration.c.
files["lua"] = { not_globals = { "next", "pairs" } }
files["companions/mpi/lua"] = files["lua"]
files["spec"] = { std = "+busted" }
