-- Compares a list of the public surface with what the code has.
local lists = {}

-- Each line is one fact.
function lists.by_line(text)
    local facts = {}
    for line in text:gmatch("[^\r\n]+") do
        facts[line] = not line:find("^#") or nil
    end
    return facts
end

-- A line's subject is a fact, and so is the subject with each word after it.
function lists.by_word(text)
    local facts = {}
    for line in pairs(lists.by_line(text)) do
        local subject, words = line:match("^(%S+)(.*)$")
        facts[subject] = true
        for word in words:gmatch("%S+") do
            facts[subject .. " " .. word] = true
        end
    end
    return facts
end

local function complain_of_addition(fact, listed, file)
    local subject = fact:match("^(%S+) %d+:[%w_]+$")
    if subject and listed[subject] then
        return fact .. " is a new required argument, which needs an upgrade step"
    end
    return "add to " .. file .. ": " .. fact
end

-- Returns a line for each difference. A required argument may become optional.
function lists.compare(listed, actual, file)
    local complaints = {}
    for fact in pairs(listed) do
        if not actual[fact] and not actual[fact .. "?"] then
            complaints[#complaints + 1] = fact .. " is gone or changed, which needs an upgrade step"
        end
    end
    for fact in pairs(actual) do
        if not listed[fact] then
            complaints[#complaints + 1] = complain_of_addition(fact, listed, file)
        end
    end
    table.sort(complaints)
    return table.concat(complaints, "\n")
end

return lists
