"""A peer's process for one whole program. measure.py describes the requests."""

import ctypes
import importlib
import inspect
import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from programs import Array, Module

from harness.serve import serve

C_FLAGS = ("-std=c11", "-O3", "-march=native", "-ffast-math", "-shared", "-fPIC")

Step = Callable[[], object]
Arrays = dict[str, Array]

state = SimpleNamespace()
steps: list[Step] = []


def numpy_step(program: Module) -> Step:
    return partial(program.step, np, state)


def jax_step(program: Module) -> Step:
    jax = importlib.import_module("jax")
    jax.config.update("jax_enable_x64", True)

    def replacements(before: Arrays) -> Arrays:
        traced = SimpleNamespace(**before)
        if hasattr(program, "jax_step"):
            program.jax_step(jax, traced)
        else:
            program.step(jax.numpy, traced)
        return {name: array for name, array in vars(traced).items() if array is not before[name]}

    arrays = vars(state)
    arrays.update({name: jax.numpy.array(array) for name, array in arrays.items()})
    compiled = jax.jit(replacements).lower(arrays).compile()

    def step() -> None:
        for name, array in compiled(arrays).items():
            arrays[name] = array.block_until_ready()

    return step


def loop_arguments(program: Module) -> list[Array]:
    return [getattr(state, name) for name in inspect.signature(program.loops).parameters]


def numba_step(program: Module) -> Step:
    numba = importlib.import_module("numba")
    arrays = loop_arguments(program)
    signature = tuple(map(numba.typeof, arrays))
    return partial(
        numba.njit(signature, fastmath=True, error_model="numpy")(program.loops), *arrays
    )


def c_step(program: Module) -> Step:
    source = Path(program.__file__).with_name("loops.c")
    compiler = shlex.split(os.environ.get("CC", "cc"))
    with tempfile.TemporaryDirectory(prefix="moontensor-bench-") as folder:
        library = f"{folder}/loops.so"
        subprocess.run([*compiler, *C_FLAGS, str(source), "-lm", "-o", library], check=True)
        loops = ctypes.CDLL(library).loops
    return partial(loops, *(ctypes.c_void_p(each.ctypes.data) for each in loop_arguments(program)))


STEPS = {"numpy": numpy_step, "kept": numpy_step, "jax": jax_step, "numba": numba_step, "c": c_step}


def run(step: Step, seconds: float) -> list[float]:
    times: list[float] = []
    now = time.process_time()
    finish = now + seconds
    while not times or now < finish:
        before = now
        step()
        now = time.process_time()
        times.append(now - before)
    return times


def answer(*fields: str) -> list[str]:
    match fields:
        case "load", program, peer, _, *paths:
            vars(state).update({Path(path).stem: np.load(path) for path in paths})
            steps.append(STEPS[peer](importlib.import_module(f"programs.{program}.peers")))
            return ["nan"]
        case "run", seconds:
            return [str(each) for each in run(steps[0], float(seconds))]
        case "save", folder:
            for name, array in vars(state).items():
                np.save(Path(folder, name), array)
            return []
    raise ValueError(f"unknown request {fields[0]}")


serve(answer)
