"""numba compiles a callee anew for each literal and each width of integer that it is passed. `wide` makes them one."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

wide = cast(Callable[[Any], int], np.int64)
