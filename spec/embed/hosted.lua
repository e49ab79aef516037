-- Runs source in a state with guard rails; see host.c. There `expect` is at hand too.
return function(options, source)
    return require("host")(options, 'local expect = require("spec.support.expect") ' .. source)
end
