-- moontensor: tensors for Lua. The C core holds most functions; each part below adds its own.
local core = require("moontensor.core")

require("moontensor.printing")
require("moontensor.fastpath")
require("moontensor.manipulation")
require("moontensor.statistics")
require("moontensor.sets")
require("moontensor.linalg")
require("moontensor.fft")
require("moontensor.nn")
require("moontensor.files")
require("moontensor.fuse")
require("moontensor.explore")

return core.module
