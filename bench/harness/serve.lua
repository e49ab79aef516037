local unpack = table.unpack or unpack

---Answers each line of the standard input, in the form that workers.py describes.
---@param requests table<string, function>
return function(requests)
    for line in io.lines() do
        local fields = {}
        for field in line:gmatch("[^\t]+") do
            fields[#fields + 1] = field
        end
        local reply = { pcall(requests[fields[1]], unpack(fields, 2)) }
        if reply[1] then
            reply[1] = "ok"
        else
            reply = { "error", (tostring(reply[2]):gsub("%s+", " ")) }
        end
        io.write(table.concat(reply, "\t"), "\n")
        io.flush()
    end
end
