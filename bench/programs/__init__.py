"""The whole programs, one to a folder. bench/README.md says what each folder holds."""

from typing import Any

Array = Any
Module = Any  # `xp` is numpy or jax.numpy
State = Any  # the program's arrays, as attributes
