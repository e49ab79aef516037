-- The sources run on every Lua, and test for what only some of them have.
std = "max"
max_line_length = 100
self = false
read_globals = { table = { fields = { "create" } } }

files["spec"] = { std = "+busted" }
