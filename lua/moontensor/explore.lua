-- Declares describe.
local describe = require("moontensor.plot.describe")

require("moontensor.core").internal.define({ name = "describe", required = "x", run = describe })
