local tn = require("moontensor")

return {
    load = function(path)
        return (tn.load(path))
    end,
}
