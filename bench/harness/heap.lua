-- Makes a host's heap of live tables, which each full collection has to walk.

local TABLE_ENTRIES = 1000

---@param megabytes number
---@return table
return function(megabytes)
    collectgarbage()
    collectgarbage("stop")
    local full = collectgarbage("count") + megabytes * 1e6 / 1024
    local heap = {}
    while collectgarbage("count") < full do
        local group = {}
        for i = 1, TABLE_ENTRIES do
            group[i] = { i, 2, 3, 4 }
        end
        heap[#heap + 1] = group
    end
    collectgarbage("restart")
    collectgarbage()
    return heap
end
