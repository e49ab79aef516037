-- moontensor.python, started on the peers' interpreter, with this folder on its path.
local py = require("moontensor.python")

py.start({ executable = assert(os.getenv("MOONTENSOR_PYTHON"), "run `make test-peers`") })
py.exec([[
import sys
sys.dont_write_bytecode = True
sys.path.insert(0, "spec/peers/exchange")
]])

return py
