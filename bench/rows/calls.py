"""Work so small that the call is the cost. JAX and numexpr take microseconds to dispatch."""

from harness import Case, Row, floats

ADD = Case(
    "a + b, 4 elements", "add", {"a": floats(4), "b": floats(4)}, numpy="a + b", torch="a + b"
)
ZEROS = Case("zeros of 4", "zeros", {}, numpy="np.zeros(4, np.float32)", torch="torch.zeros(4)")
SLICE = Case("slice", "slice", {"a": floats(16, 16)}, numpy="a[2:10]", torch="a[2:10]")
RESHAPE = Case(
    "reshape", "reshape", {"a": floats(16, 16)}, numpy="a.reshape(8, 32)", torch="a.view(8, 32)"
)
ROUND_TRIP = Case(
    "DLPack round trip",
    "round_trip",
    {"a": floats(16, 16)},
    numpy="np.from_dlpack(a)",
    torch="torch.from_dlpack(torch.to_dlpack(a))",
)

ROWS = [
    Row(ADD.name, 2, [ADD]),
    Row(ZEROS.name, 1.2, [ZEROS]),
    Row("slice, reshape, DLPack round trip", 0.7, [SLICE, RESHAPE, ROUND_TRIP]),
]
