-- Every function's rule: define.lua says how they are written.
require("moontensor.gradients.rules.plumbing")
require("moontensor.gradients.rules.copying")
require("moontensor.gradients.rules.elementwise")
require("moontensor.gradients.rules.reductions")
require("moontensor.gradients.rules.selecting")
require("moontensor.gradients.rules.products")
require("moontensor.gradients.rules.linalg")
require("moontensor.gradients.rules.statistics")

return (require("moontensor.gradients.rules.define"))
