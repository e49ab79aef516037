return {
    load = function()
        assert(not package.loaded.moontensor)
        local start = os.clock()
        require "moontensor"
        return os.clock() - start
    end,
}
