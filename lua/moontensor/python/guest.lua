-- Python source that runs once, in a Python that moontensor has started. It makes up for what the
-- `python` executable would provide, and leaves the rest of the process as the host had it.
return [[
import _imp, _signal, gc, io, os, stat, sys

# Importing this module takes over Ctrl-C if the host has no handler. That happens only once.
if _signal.getsignal(_signal.SIGINT) is _signal.default_int_handler:
    _signal.signal(_signal.SIGINT, _signal.SIG_DFL)

# conda's executable has this folder as its RPATH, where the system then looks for whatever any
# library needs. Nothing can add such a folder to a running process, so the two functions through
# which Python loads libraries look there themselves.
LIBRARIES = os.path.realpath(os.path.join(sys.base_prefix, "lib"))


def preload_missing(error, tried):
    """Loads the library that a message of dlopen's begins with, if it is in LIBRARIES."""
    name = str(error).partition(": ")[0]
    path = os.path.join(LIBRARIES, name)
    if "/" in name or name in tried or not os.path.isfile(path):
        return False
    tried.add(name)
    import ctypes

    # Lazily, which ctypes itself cannot do: MKL's parts each need the others' functions.
    system = ctypes.CDLL(None)
    system.dlopen.restype, system.dlerror.restype = ctypes.c_void_p, ctypes.c_char_p
    while not system.dlopen(os.fsencode(path), os.RTLD_LAZY):
        if not preload_missing(os.fsdecode(system.dlerror() or b""), tried):
            return False
    return True


def searching(load):
    def load_with_needs(*arguments):
        tried = set()
        while True:
            try:
                return load(*arguments)
            except (ImportError, OSError) as error:
                if not preload_missing(error, tried):
                    raise

    return load_with_needs


def following_links(dlopen):
    """Opened through a link, as PyTorch's are, a library would not see its neighbours, and would
    get the system's namesakes instead."""

    def open_target(name, *flags):
        target = os.path.realpath(name) if name and os.path.dirname(name) else ""
        return dlopen(target if os.path.dirname(target) == LIBRARIES else name, *flags)

    return open_target


if sys.platform == "linux":
    _imp.create_dynamic = searching(_imp.create_dynamic)
    try:
        import ctypes

        ctypes._dlopen = searching(following_links(ctypes._dlopen))
    except ImportError:
        pass


def is_plain_writer(file):
    buffer = file.buffer if type(file) is io.TextIOWrapper else file
    return type(buffer) in (io.BufferedWriter, io.BufferedRandom) and type(buffer.raw) is io.FileIO


def flush_files():
    """Runs as the process exits. Python is never finalised, so nothing else would write these out.
    Other libraries may be torn down by now, so it runs no code of theirs."""
    gc.disable()
    standard = (sys.__stdout__, sys.__stderr__)
    for file in filter(is_plain_writer, gc.get_objects()):
        try:
            # A thread may be stuck in writing to a pipe, and would never let go of it.
            if file in standard or stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                file.flush()
        except (OSError, ValueError):
            pass
]]
