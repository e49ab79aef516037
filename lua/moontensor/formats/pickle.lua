-- Python's pickles, in protocols 2 to 5. A pickle is a program for a stack machine, which makes
-- objects by naming classes and functions and calling them. Here it only ever makes plain nodes:
-- what a name or a call stands for is up to the caller's rules, and nothing is imported or run.
local binary = require("moontensor.formats.binary")
local check = require("moontensor.support.check")
local faults = require("moontensor.formats.faults")
local core = require("moontensor.core")

local poll, memory = core.internal.poll, core.module.memory
local setmetatable, type = setmetatable, type
local floor, max, min = math.floor, math.max, math.min
local byte, find, format, match, sub =
    string.byte, string.find, string.format, string.match, string.sub

local MOST_INSTRUCTIONS = 2 ^ 23
local INSTRUCTION_WEIGHT = 128 -- about the most of Lua's heap that one takes, in bytes
local LONGEST_INTEGER, LONGEST_LINE = 256, 600
local WINDOW = 2 ^ 16

---Anything but a string, number or boolean. A "list", a "tuple" and a "set" have their items in
---order, and a "dict" has keys and values in turn. The rules add other kinds.
---@class moontensor.PickleNode
---@field kind string
---@field [integer] any
---@field [string] any

---@class moontensor.PickleRules
---@field global fun(self, name: string): any
---@field call fun(self, callee: any, arguments: moontensor.PickleNode): any
---@field persistent fun(self, id: any): any

local pickle = { NONE = { kind = "None" }, LONGEST = 2 ^ 28 }

---@param value any
---@return string kind of a node, or else the Lua type
function pickle.kind(value)
    return type(value) == "table" and value.kind or type(value)
end

local kind_of = pickle.kind

---A pickle does not say how long it is, so it is read through a window that moves on.
---@class moontensor.Unpickler
---@field source moontensor.Readable
---@field rules moontensor.PickleRules
---@field start integer the pickle's offset
---@field window string
---@field base integer the window's offset
---@field used integer how many bytes of the window have been read
---@field stack any[]
---@field top integer
---@field marks integer[] the top at each mark that is open
---@field memo table<integer, any>
---@field remembered integer the size of the memo
local Machine = {}
Machine.__index = Machine

---@param fault string
function Machine:fail(fault)
    check.fail("the pickle is damaged at its byte %.0f: %s", self:offset() - self.start, fault)
end

---@return integer
function Machine:offset()
    return self.base + self.used
end

---Makes the window hold the next `size` bytes.
---@param size number
function Machine:need(size)
    if size > #self.window - self.used then
        local offset, source = self:offset(), self.source
        if size > source.size - offset then
            self:fail("it is cut short")
        elseif offset + size - self.start > pickle.LONGEST then
            check.fail("the pickle has more than the %.0f bytes that it may have", pickle.LONGEST)
        end
        size = min(max(size, WINDOW), source.size - offset)
        self.window, self.base, self.used =
            source:text(offset, floor(size), "the pickle"), offset, 0
    end
end

---@param size integer
---@return string
function Machine:take(size)
    self:need(size)
    self.used = self.used + size
    return sub(self.window, self.used - size + 1, self.used)
end

---@param width integer
---@return integer
function Machine:unsigned(width)
    self:need(width)
    self.used = self.used + width
    return width == 1 and byte(self.window, self.used)
        or binary.read(self.window, self.used - width, width)
end

---@return string
function Machine:line()
    self:need(min(LONGEST_LINE, self.source.size - self:offset()))
    local stop = find(self.window, "\n", self.used + 1, true)
    if not stop or stop - self.used > LONGEST_LINE then
        self:fail("a name is cut short, or too long")
    end
    return sub(self:take(stop - self.used), 1, -2)
end

---@param value any
function Machine:push(value)
    self.top = self.top + 1
    self.stack[self.top] = value
end

---The place on the stack of the first of its last `count` values.
---@param count integer
---@return integer
function Machine:last(count)
    if self.top - count < (self.marks[#self.marks] or 0) then
        self:fail("an instruction lacks its operands")
    end
    return self.top - count + 1
end

---The place of the first value after the latest mark, which this closes.
---@return integer
function Machine:marked()
    local marks = self.marks
    local top = marks[#marks] or self:fail("an instruction lacks its mark")
    marks[#marks] = nil
    return top + 1
end

---@return any
function Machine:peek()
    return self.stack[self:last(1)]
end

---@return any
function Machine:pop()
    local value = self:peek()
    self.top = self.top - 1
    return value
end

---Moves the values from `first` on into a node.
---@param node moontensor.PickleNode
---@param first integer
---@return moontensor.PickleNode node
function Machine:move(node, first)
    local stack, shift = self.stack, #node + 1 - first
    for at = first, self.top do
        node[at + shift] = stack[at]
    end
    self.top = first - 1
    return node
end

---Moves them into the container that lies below them.
---@param kind string
---@param first integer
function Machine:extend(kind, first)
    local count = self.top - first + 1
    local node = self.stack[self:last(count + 1)]
    if kind_of(node) ~= kind or kind == "dict" and count % 2 == 1 then
        self:fail("items do not fit what they are added to")
    end
    self:move(node, first)
end

---@param index integer
function Machine:remember(index)
    self.remembered = self.remembered + (self.memo[index] == nil and 1 or 0)
    self.memo[index] = self:peek()
end

---@param module any
---@param name any
function Machine:global(module, name)
    if type(module) ~= "string" or type(name) ~= "string" then
        self:fail("a name is not a string")
    end
    self:push(self.rules:global(module .. "." .. name))
end

---@alias moontensor.Instruction fun(machine: moontensor.Unpickler)

---@param value any
---@return moontensor.Instruction
local function constant(value)
    return function(machine)
        machine:push(value)
    end
end

---@param width integer
---@return moontensor.Instruction
local function unsigned(width)
    return function(machine)
        machine:push(machine:unsigned(width))
    end
end

---@param width integer of the length
---@return moontensor.Instruction
local function text(width)
    return function(machine)
        machine:push(machine:take(machine:unsigned(width)))
    end
end

---@param width integer of the length
---@return moontensor.Instruction
local function long(width)
    return function(machine)
        local size = machine:unsigned(width)
        if size > LONGEST_INTEGER then
            check.fail("an integer has %.0f bytes, and may have %d", size, LONGEST_INTEGER)
        end
        poll(size * size * 10)
        machine:push(binary.signed(machine:take(size)))
    end
end

---@param kind string
---@param count? integer of items; else those since the mark
---@return moontensor.Instruction
local function make(kind, count)
    return function(machine)
        local first = count and machine:last(count) or machine:marked()
        machine:push(machine:move({ kind = kind }, first))
    end
end

---@param kind string
---@param count? integer of items; else those since the mark
---@return moontensor.Instruction
local function add(kind, count)
    return function(machine)
        machine:extend(kind, count and machine:last(count) or machine:marked())
    end
end

---@param width? integer of the index; else it is the next one
---@return moontensor.Instruction
local function put(width)
    return function(machine)
        machine:remember(width and machine:unsigned(width) or machine.remembered)
    end
end

---@param width integer of the index
---@return moontensor.Instruction
local function get(width)
    return function(machine)
        local value = machine.memo[machine:unsigned(width)]
        if value == nil then
            machine:fail("it refers to something that it has not made")
        end
        machine:push(value)
    end
end

---@type moontensor.Instruction
local function call(machine)
    local arguments = machine:pop()
    if kind_of(arguments) ~= "tuple" then
        machine:fail("the arguments of a call are not a tuple")
    end
    machine:push(machine.rules:call(machine:pop(), arguments))
end

-- By opcode, each with its name in Python's pickletools.
---@type table<integer, moontensor.Instruction>
local INSTRUCTIONS = {
    [0x4E] = constant(pickle.NONE), -- NONE
    [0x88] = constant(true), -- NEWTRUE
    [0x89] = constant(false), -- NEWFALSE
    [0x4B] = unsigned(1), -- BININT1
    [0x4D] = unsigned(2), -- BININT2
    [0x8A] = long(1), -- LONG1
    [0x8B] = long(4), -- LONG4
    [0x55] = text(1), -- SHORT_BINSTRING
    [0x54] = text(4), -- BINSTRING
    [0x43] = text(1), -- SHORT_BINBYTES
    [0x42] = text(4), -- BINBYTES
    [0x8E] = text(8), -- BINBYTES8
    [0x96] = text(8), -- BYTEARRAY8
    [0x8C] = text(1), -- SHORT_BINUNICODE
    [0x58] = text(4), -- BINUNICODE
    [0x8D] = text(8), -- BINUNICODE8
    [0x5D] = make("list", 0), -- EMPTY_LIST
    [0x7D] = make("dict", 0), -- EMPTY_DICT
    [0x8F] = make("set", 0), -- EMPTY_SET
    [0x91] = make("set"), -- FROZENSET
    [0x29] = make("tuple", 0), -- EMPTY_TUPLE
    [0x85] = make("tuple", 1), -- TUPLE1
    [0x86] = make("tuple", 2), -- TUPLE2
    [0x87] = make("tuple", 3), -- TUPLE3
    [0x74] = make("tuple"), -- TUPLE
    [0x61] = add("list", 1), -- APPEND
    [0x65] = add("list"), -- APPENDS
    [0x73] = add("dict", 2), -- SETITEM
    [0x75] = add("dict"), -- SETITEMS
    [0x90] = add("set"), -- ADDITEMS
    [0x71] = put(1), -- BINPUT
    [0x72] = put(4), -- LONG_BINPUT
    [0x94] = put(), -- MEMOIZE
    [0x68] = get(1), -- BINGET
    [0x6A] = get(4), -- LONG_BINGET
    [0x52] = call, -- REDUCE
    [0x81] = call, -- NEWOBJ
    [0x30] = Machine.pop, -- POP
    [0x31] = function(machine) -- POP_MARK
        machine.top = machine:marked() - 1
    end,
    [0x28] = function(machine) -- MARK
        machine.marks[#machine.marks + 1] = machine.top
    end,
    [0x95] = function(machine) -- FRAME, which is only a hint of how much to read at once
        machine:take(8)
    end,
    [0x4A] = function(machine) -- BININT
        local value = machine:unsigned(4)
        machine:push(value < 2 ^ 31 and value or floor(value - 2 ^ 32))
    end,
    [0x49] = function(machine) -- INT, which Python 2 wrote for more than 32 bits
        local digits = match(machine:line(), "^%-?[1-9]%d*$")
        machine:push(binary.integer(digits or machine:fail("an integer is not one")))
    end,
    [0x47] = function(machine) -- BINFLOAT
        machine:push(binary.big_endian_double(machine:take(8)))
    end,
    [0x63] = function(machine) -- GLOBAL
        local module = machine:line()
        machine:global(module, machine:line())
    end,
    [0x93] = function(machine) -- STACK_GLOBAL
        local name = machine:pop()
        machine:global(machine:pop(), name)
    end,
    [0x51] = function(machine) -- BINPERSID
        machine:push(machine.rules:persistent(machine:pop()))
    end,
    [0x62] = function(machine) -- BUILD
        local attributes = machine:pop()
        local node = machine:peek()
        if kind_of(node) ~= "dict" or kind_of(attributes) ~= "dict" or node.attributes then
            machine:fail("attributes do not fit what they are given to")
        end
        node.attributes = attributes
    end,
}

local PROTO, STOP = 0x80, 0x2E

---@param machine moontensor.Unpickler
---@return any value
local function run(machine)
    local limit = memory().limit or 0
    local most = min(MOST_INSTRUCTIONS, limit > 0 and limit / INSTRUCTION_WEIGHT or 1 / 0)
    for count = 1, floor(most) do
        local opcode = machine:unsigned(1)
        local instruction = INSTRUCTIONS[opcode]
        if instruction then
            instruction(machine)
        elseif opcode == STOP then
            return machine:pop()
        else
            local letter = faults.quote(sub(machine.window, machine.used, machine.used))
            machine:fail(format("%s (%d) is no instruction of plain data", letter, opcode))
        end
        if count % 256 == 0 then
            poll(256 * 100)
        end
    end
    local cause = most < MOST_INSTRUCTIONS and "the memory limit allows" or "it may have"
    check.fail("the pickle has more than the %.0f instructions that %s", floor(most), cause)
end

---@param source moontensor.Readable
---@param offset integer
---@param rules moontensor.PickleRules
---@return any value
---@return integer next the offset of what follows the pickle
function pickle.read(source, offset, rules)
    local machine = setmetatable({
        source = source,
        rules = rules,
        start = offset,
        window = "",
        base = offset,
        used = 0,
        stack = {},
        top = 0,
        marks = {},
        memo = {},
        remembered = 0,
    }, Machine)
    local protocol = machine:unsigned(1) == PROTO and machine:unsigned(1) or 0
    if protocol < 2 or protocol > 5 then
        check.fail("the pickle is damaged, or is not in one of the protocols 2 to 5")
    end
    return run(machine), machine:offset()
end

return pickle
