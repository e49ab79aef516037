"""Whole steps of training with Adam. The rate is low, so that a step's cost does not drift."""

import sys

from harness import Case, Figure, Processes, Row

LIVE_MEGABYTES = 50

TRAINER = """
import math, torch, torch.nn.functional as F

def noise(*shape, scale=1):
    places = torch.arange(math.prod(shape)).double() + math.prod(shape)
    return (places.square().sin() * scale).float().reshape(shape)

def weights(*shape):
    scale = math.prod(shape[1:]) ** -0.5
    return noise(*shape, scale=scale), noise(shape[0], scale=scale)

def mlp():
    def loss(p, x, y):
        x = F.linear(F.linear(x, *p[0]).relu(), *p[1]).relu()
        return F.cross_entropy(F.linear(x, *p[2]), y)
    p = [weights(256, 784), weights(128, 256), weights(10, 128)]
    return loss, p, noise(64, 784), torch.arange(64) % 10

def convolutional():
    def loss(p, x, y):
        for k in range(2):
            x = F.max_pool2d(F.conv2d(x, *p[k], 1, 1).relu(), 2)
        return F.cross_entropy(F.linear(F.linear(x.flatten(1), *p[2]).relu(), *p[3]), y)
    p = [weights(32, 1, 3, 3), weights(64, 32, 3, 3), weights(128, 3136), weights(10, 128)]
    return loss, p, noise(64, 1, 28, 28), torch.arange(64) % 10

def transformer():
    def loss(p, x, y):
        parts = F.linear(F.layer_norm(x, (256,), *p[4]), *p[0])
        parts = parts.reshape(8, 128, 3, 4, 64).permute(2, 0, 3, 1, 4)
        heads = F.scaled_dot_product_attention(*parts, is_causal=True)
        x = x + F.linear(heads.transpose(1, 2).reshape(x.shape), *p[1])
        wide = F.linear(F.layer_norm(x, (256,), *p[5]), *p[2])
        return F.mse_loss(x + F.linear(F.gelu(wide), *p[3]), y)
    p = [weights(768, 256), weights(256, 256), weights(1024, 256), weights(256, 1024)]
    p += [(torch.ones(256), torch.zeros(256)) for _ in range(2)]
    x = noise(8, 128, 256)
    return loss, p, x, x.flip(0)

def trainer(model, fused):
    loss, p, x, y = model()
    leaves = [leaf.requires_grad_() for layer in p for leaf in layer]
    optimizer = torch.optim.Adam(leaves, lr=1e-5, fused=fused)
    def step():
        optimizer.zero_grad()
        with torch.enable_grad():
            value = loss(p, x, y)
            value.backward()
        optimizer.step()
        return value.detach(), leaves[0].grad
    return step
"""
MEMORY = """
def peak():
    kibibytes = open("/proc/self/status").read().split("VmHWM:")[1].split()[0]
    with open("/proc/self/clear_refs", "w") as restart:
        restart.write("5")
    return int(kibibytes) * 1024 / 1e6

step = trainer(%s, True)
peak()
print(peak())
for _ in range(%d):
    step()
print(peak())
"""


def timed(name: str, model: str, target: float) -> Row:
    case = Case(
        name,
        model,
        {},
        mkl=("plain()", "fused()"),
        setup={"mkl": f"{TRAINER}\nplain, fused = trainer({model}, False), trainer({model}, True)"},
        tolerance=1e-4,  # Rounding may tip a ReLU.
        live_megabytes=LIVE_MEGABYTES,
    )
    return Row(name, target, [case])


def memory(name: str, model: str, steps: int) -> list[Figure]:
    """The whole process counts PyTorch's libraries, and our tables with the collector's slack. The
    second figure leaves out both."""
    theirs: list[float] = []

    def share(run: Processes, is_whole: bool) -> float | None:
        if sys.platform != "linux":
            return None
        theirs[:] = theirs or run.models_python(TRAINER + MEMORY % (model, steps))
        before, peak = run.lua_values(f"{model}_memory", LIVE_MEGABYTES * is_whole, steps)
        return 100 * (peak / theirs[1] if is_whole else (peak - before) / (theirs[1] - theirs[0]))

    return [
        Figure(f"{name}: peak memory", 100, "% of mkl", lambda run: share(run, True)),
        Figure(
            f"{name}: its growth, with no tables", 100, "% of mkl", lambda run: share(run, False)
        ),
    ]


def drift(run: Processes) -> float | None:
    """The first steps take the collector through a few cycles."""
    peaks = run.lua_values("mlp_memory", LIVE_MEGABYTES, 3000, 10000)
    return peaks[2] - peaks[1] if peaks else None


ROWS = [
    timed("Training an MLP, batch 64", "mlp", 2),
    timed("Training a convolutional network", "convolutional", 1),
    timed("Training a transformer block", "transformer", 1),
    *memory("MLP", "mlp", 1500),
    *memory("Convolutional network", "convolutional", 20),
    *memory("Transformer block", "transformer", 20),
    Figure("10,000 more steps of the MLP raise the peak by", 5, "MB", drift),
]
