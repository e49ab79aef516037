-- Writes a file, as all that saves does: a failure leaves what was there before whole.
local check = require("moontensor.support.check")
local faults = require("moontensor.formats.faults")
local internal = require("moontensor.core").internal

---Errors begin with the path.
---@param path string
---@param emit fun(write: moontensor.Writer)
return function(path, emit)
    check.within(faults.quote_path(path), function()
        local draft = internal.begin_draft(path)
        faults.closing(draft, function()
            emit(function(bytes)
                internal.write_draft(draft, bytes)
            end)
            internal.commit_draft(draft)
        end)
    end)
end
