"""Numba for the hot loops, made ready up front so that no cycle waits for the compiler."""

from collections.abc import Callable
from typing import Annotated, Any, TypeVar, cast, get_args, get_origin, get_type_hints

import numba
import numpy as np
from numpy.typing import NDArray

from pri_agent.messages import Floats, Ints

Points = NDArray[np.complex128]
Flags = NDArray[np.bool_]
FloatTable = Annotated[Floats, 2]
IntTable = Annotated[Ints, 2]

Function = TypeVar("Function", bound=Callable[..., Any])
_waiting: list[Any] = []


def compiled(function: Function) -> Function:
    """Compile a function that Python calls, for the argument types that it is annotated with."""
    _waiting.append(numba.njit(cache=True)(function))
    return cast(Function, _waiting[-1])


def inlined(function: Function) -> Function:
    """Compile a helper of compiled code. It must be in its caller's file, or the cache goes stale."""
    return cast(Function, numba.njit(forceinline=True)(function))


def get_ready() -> None:
    """Compile every function imported so far, or load it from Numba's cache."""
    while _waiting:
        function = _waiting.pop()
        hints = get_type_hints(function.py_func, include_extras=True)
        del hints["return"]
        function.compile(tuple(numba.typeof(_example(hint)) for hint in hints.values()))


def _example(hint: Any, dimensions: int = 1) -> Any:
    if get_origin(hint) is Annotated:
        return _example(*get_args(hint))
    if hasattr(hint, "_fields"):
        return hint(*map(_example, get_type_hints(hint, include_extras=True).values()))
    if hint in (int, float, complex, bool):
        return hint()
    element = get_args(hint)[-1]
    return np.zeros((2,) * dimensions, (get_args(element) or (element,))[0])
