-- Runs busted on the interpreter that runs this file. The `busted` command is tied to one Lua.
require "spec.support.steady_pairs"
require "busted.runner" { standalone = false }
