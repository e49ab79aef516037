-- The Python half of the bridge. Every operation of the Lua half is a call to one of these names.
return [[
import collections.abc, importlib, math, sys, __main__

# Python is never finalised, so nothing else would flush it.
if hasattr(sys.stdout, "reconfigure"):
    sys.stdout.reconfigure(line_buffering=True, write_through=True)

load, text, length, is_nan = importlib.import_module, str, len, math.isnan
bool, int, float, str, bytes = bool, int, float, str, bytes


class Tensor:
    """A moontensor tensor. It makes a fresh export for each consumer, without calling Lua."""

    __module__ = "moontensor"

    def __init__(self, held, device_type, device_id):
        self._held, self._device = held, (device_type, device_id)

    def __dlpack_device__(self):
        return self._device

    def __dlpack__(self, *, stream=None, max_version=None, dl_device=None, copy=None):
        if dl_device is not None and tuple(dl_device) != self._device:
            raise BufferError(f"the tensor is on device {self._device}, not {tuple(dl_device)}")
        legacy = max_version is None or max_version[0] < 1
        return export(self._held, legacy, 0 if copy is None else 1 if copy else 2)

    def __array__(self, dtype=None, copy=None):
        import numpy

        return numpy.array(numpy.from_dlpack(self), dtype=dtype, copy=copy)


def capsule_of(value, may_copy):
    if type(value).__name__ == "PyCapsule":
        return value
    if not hasattr(value, "__dlpack__"):
        raise TypeError(f"a {type(value).__name__} is not a capsule and has no __dlpack__")
    # Our CUDA copies run on the legacy default stream. PyTorch waits only if that is spelled out.
    is_cuda = hasattr(value, "__dlpack_device__") and value.__dlpack_device__()[0] == 2
    stream = {"stream": 1} if is_cuda else {}
    copy = {} if may_copy else {"copy": False}
    try:
        return value.__dlpack__(max_version=(1, 3), **stream, **copy)
    except TypeError:
        return value.__dlpack__(**stream)


def weight(value):
    try:
        return min(int(value.nbytes), 2**53) if hasattr(type(value), "nbytes") else 0
    except Exception:
        return 0


def is_mapping(value):
    return isinstance(value, collections.abc.Mapping)


def as_key(key):
    return tuple(key) if type(key) is list else key


def get(value, key):
    if type(key) is not str or (is_mapping(value) and not hasattr(value, key)):
        return value[as_key(key)]
    return getattr(value, key)


def put(value, key, item):
    if type(key) is not str or is_mapping(value):
        value[as_key(key)] = item
    else:
        setattr(value, key, item)


def evaluate(source, names):
    return eval(source, {**vars(__main__), **dict(names)} if names else vars(__main__))


def execute(source):
    exec(source, vars(__main__))


def explain(error):
    return f"{type(error).__name__}: {error}"
]]
