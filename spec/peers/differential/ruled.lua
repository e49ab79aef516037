-- The set of public functions that have a rule for their gradient.
local names = {}
for name, rule in pairs(require("moontensor.gradients.rules").public) do
    names[name] = rule and (rule.by[1] or rule.rewrite) and true or nil
end
return names
