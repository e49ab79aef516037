-- Finds, loads and starts CPython, and gives the few functions of its stable ABI that we call.
local check = require("moontensor.support.check")
local core = require("moontensor.core")
local ffi = require("ffi")

local internal = core.internal

-- A Python object is a `void *`.
local PROTOTYPES = [[
    int PyGILState_Ensure(void);
    void PyGILState_Release(int);
    void Py_IncRef(void *);
    void Py_DecRef(void *);
    void *Py_BuildValue(const char *, ...);
    void PyErr_Clear(void);
    void PyErr_Fetch(void **, void **, void **);
    void PyErr_NormalizeException(void **, void **, void **);
    void *PyImport_ImportModule(const char *);
    void *PyObject_GetAttrString(void *, const char *);
    void *PyObject_Call(void *, void *, void *);
    void *PyObject_Type(void *);
    int PyType_IsSubtype(void *, void *);
    int PyObject_IsTrue(void *);
    void *PyBool_FromLong(long);
    void *PyLong_FromDouble(double);
    void *PyLong_FromLongLong(long long);
    void *PyLong_FromUnsignedLongLong(unsigned long long);
    long long PyLong_AsLongLongAndOverflow(void *, int *);
    void *PyFloat_FromDouble(double);
    double PyFloat_AsDouble(void *);
    void *PyUnicode_DecodeUTF8(const char *, ptrdiff_t, const char *);
    void *PyUnicode_AsEncodedString(void *, const char *, const char *);
    int PyBytes_AsStringAndSize(void *, char **, ptrdiff_t *);
    void *PyTuple_New(ptrdiff_t);
    int PyTuple_SetItem(void *, ptrdiff_t, void *);
    void *PyList_New(ptrdiff_t);
    int PyList_Append(void *, void *);
    void *PyDict_New(void);
    void *PyDict_GetItemString(void *, const char *);
    int PyDict_SetItem(void *, void *, void *);
    void *PyCapsule_New(void *, const char *, void *);
    int PyCapsule_IsValid(void *, const char *);
    void *PyCapsule_GetPointer(void *, const char *);
    int PyCapsule_SetName(void *, const char *);
    void *PyCFunction_NewEx(const void *, void *, void *);
]]

local NAME = "Py[%w_]+"

-- The prefix keeps these apart from a script's own declarations. The struct is mt_python_hooks.
if not pcall(ffi.typeof, "moontensor_python_hooks") then
    ffi.cdef((PROTOTYPES:gsub("(" .. NAME .. ")(%b());", 'moontensor_%1%2 __asm__("%1");')))
    ffi.cdef([[
        typedef struct {
            void *destroy_capsule;
            const void *export, *describe;
            const char *names[2], *used_names[2];
        } moontensor_python_hooks;
    ]])
end

-- Prints the interpreter's name, path and prefix, then the places where its library may be.
local PROBE = table.concat({
    "import sys",
    "sys.version_info>=(3,8) or sys.exit('it is older than Python 3.8')",
    -- The empty entry stands for the current folder, whose files must not run.
    "sys.path[:]=filter(None,sys.path)",
    "import os,sysconfig",
    "v=sysconfig.get_config_var",
    "n='python'+(v('LDVERSION') or v('VERSION') or '')",
    "ds=[v('LIBDIR'),v('LIBPL'),v('PYTHONFRAMEWORKPREFIX'),sys.base_prefix+'/lib',sys.base_prefix]",
    "fs=[v('INSTSONAME'),v('LDLIBRARY'),'lib'+n+'.so.1.0','lib'+n+'.so','lib'+n+'.dylib',n+'.dll']",
    "ps=[os.path.join(d,f) for d in ds+[ds[0] and os.path.join(ds[0],v('MULTIARCH') or '')] "
        .. "for f in fs if d and f and not f.endswith('.a')]",
    "ls=['moontensor',n,sys.executable,sys.prefix]+list(filter(os.path.isfile,ps))+['']",
    "sys.stdout.buffer.write(os.fsencode(chr(10).join(ls)))",
}, ";")

---@param word string
---@return string
local function quote(word)
    if ffi.os == "Windows" then
        return '"' .. word .. '"'
    end
    return "'" .. word:gsub("'", [['\'']]) .. "'"
end

---@class moontensor.Interpreter
---@field name string such as "python3.12"
---@field program string its full path
---@field prefix string its environment
---@field libraries string[]

---Asks an interpreter about itself.
---@param executable string
---@return moontensor.Interpreter
local function probe(executable)
    local command = quote(executable) .. " -c " .. quote(PROBE) .. " 2>&1"
    -- Python 3.13 imports linecache, from the current folder too, before it runs a command.
    local pipe = assert(
        io.popen(
            ffi.os == "Windows" and "set PYTHONSAFEPATH=1&& " .. command
                or "PYTHONSAFEPATH=1 " .. command
        )
    )
    local output = pipe:read("*a")
    pipe:close()
    local name, program, prefix, rest =
        output:match("moontensor\n([^\n]+)\n([^\n]+)\n([^\n]+)\n(.*)")
    if not name then
        local format = "python: cannot run %s (%s); install Python 3 (Debian: python3, conda: "
            .. "python), or name an interpreter with start{executable = ...}"
        error(format:format(executable, output:match("^%s*(.-)%s*$")), 0)
    end
    local libraries = {}
    for path in rest:gmatch("[^\n]+") do
        libraries[#libraries + 1] = path
    end
    return { name = name, program = program, prefix = prefix, libraries = libraries }
end

---@param interpreter moontensor.Interpreter
---@param running string what this process runs instead
local function refuse_second(interpreter, running)
    error(("python: cannot start %s: this process runs %s"):format(interpreter.program, running), 0)
end

---@param interpreter moontensor.Interpreter
local function load_library(interpreter)
    for _, path in ipairs(interpreter.libraries) do
        local in_use = internal.load_python(path, interpreter.program)
        if in_use == path then
            return
        elseif in_use then
            refuse_second(interpreter, in_use)
        end
    end
    local format = "python: %s has no shared library that loads; install it (Debian: lib%s, "
        .. "conda: libpython), or build Python with --enable-shared"
    error(format:format(interpreter.program, interpreter.name), 0)
end

---Starts Python unless this process runs it already, and leaves the GIL free.
---@param executable string?
---@return table<string, any> api the functions by name, and `hooks`
---@return moontensor.Interpreter? named what `executable` says of itself
local function start(executable)
    local named = executable and probe(executable)
    if named or not internal.load_python(nil, nil) then
        load_library(named or probe("python3"))
    end
    local path, hooks = internal.load_python(nil, nil)
    -- Globally, because extension modules look for Python's symbols in the process.
    local library = ffi.load(path, true)
    ---@type table<string, any>
    local api = { hooks = ffi.cast("const moontensor_python_hooks *", hooks) }
    for name in PROTOTYPES:gmatch(NAME) do
        api[name] = library["moontensor_" .. name]
    end
    check.within("python", internal.start_python, (require("moontensor.python.guest")))
    return api, named
end

return { start = start, refuse_second = refuse_second }
