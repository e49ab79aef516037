-- For a hosted script: has the host refuse the first allocation of `work`, then the second, and so
-- on. Returns its result once it succeeds, and how many allocations that was allowed.
return function(tn, host, work, name)
    for allowed = 0, math.huge do
        -- Changing the limit drops the spare blocks, which would serve instead.
        tn.configure(tn.configure({ memory_limit = 0 }))
        host.refuse_after(allowed)
        local ok, result = pcall(work)
        host.refuse_after(nil)
        if ok then
            return result, allowed
        end
        assert(result:find("not enough memory"), name .. ": " .. result)
    end
end
