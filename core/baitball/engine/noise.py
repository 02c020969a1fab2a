"""Giving each copy of a user's function its own random numbers.

Copies of a generator all draw the same numbers. Yet a generator cannot be reseeded on sight: a
function may only clone it, as scikit-learn does with a `random_state`, and be deterministic. So it
is reseeded once a call has advanced it, and that one call is made again.
"""

import copy
import gc
import hashlib
import pickle
import random
import secrets
import sys
from collections.abc import Callable, Iterator
from time import perf_counter
from types import FrameType, FunctionType, ModuleType
from typing import Any

import numpy as np

from baitball.engine.walking import names_in, reachable

_GENERATORS = (np.random.BitGenerator, np.random.RandomState, random.Random)
# The code of these keeps no generator for the user, and is too large to search.
_LIBRARIES = sys.stdlib_module_names | {
    *("baitball", "baitball_optimizers", "dask", "distributed", "jax", "joblib", "matplotlib"),
    *("numba", "numpy", "pandas", "pytest", "scipy", "sklearn", "tensorflow", "torch"),
}
_OPAQUE = {"llvmlite", "logging", "numba", "threading"}  # Their objects lead to everything else.
_UNWATCHED_SECONDS = 1e-3  # Reading a state costs more than a call of a quick function.


class Noise:
    """The generators that `root` can reach, in a worker."""

    def __init__(self, root: Any) -> None:
        self._root = root
        self._found: dict[int, tuple[Any, bytes]] = {}  # Each with the state it was found in.
        self._drawn: set[int] = set()
        self._seed = secrets.randbits(128)
        self._next_look = 0.0
        self._modules, self._called = len(sys.modules), False
        self._search()

    @property
    def needs_watching(self) -> bool:
        return not self._called or len(self._drawn) < len(self._found)

    def restart(self, seed: int, everything: bool = False) -> None:
        """Make the noise follow `seed`, so that it does not depend on what ran here before."""
        self._seed = seed
        self._next_look = 0.0
        if everything:
            self._drawn.update(self._found)
        for key in self._drawn:
            self._reseed(key)

    def call(self, function: Callable[[Any], Any], argument: Any) -> Any:
        now = perf_counter()
        if now < self._next_look or not self.needs_watching:
            return function(argument)
        self._next_look = now + _UNWATCHED_SECONDS
        while True:
            result = function(_copied(argument))  # The function may write to it.
            advanced = self._reseed_advanced()
            if not (self._found_more() or advanced):
                return result

    def _search(self) -> None:
        for generator in _generators(self._root):
            self._found.setdefault(id(generator), (generator, _state(generator)))

    def _found_more(self) -> bool:
        """The first call may make a generator, and any call may import one."""
        known, imported = len(self._found), len(sys.modules) != self._modules
        if imported:
            reseed_global_generators()
        if imported or not self._called:
            self._search()
        self._modules, self._called = len(sys.modules), True
        return len(self._found) > known

    def _reseed_advanced(self) -> bool:
        advanced = [
            key
            for key, (generator, state) in self._found.items()
            if key not in self._drawn and _state(generator) != state
        ]
        for key in advanced:
            self._reseed(key)
        self._drawn.update(advanced)
        return bool(advanced)

    def _reseed(self, key: int) -> None:
        generator, state = self._found[key]
        seed = int.from_bytes(hashlib.sha256(b"%d %b" % (self._seed, state)).digest())
        if isinstance(generator, random.Random):
            generator.seed(seed)
        elif isinstance(generator, np.random.RandomState):
            generator.set_state(dict(type(generator._bit_generator)(seed).state))
        else:
            generator.__setstate__(type(generator)(seed).__getstate__())


def reseed_global_generators() -> None:
    """A module that seeds them as it is imported has done so in every worker alike."""
    random.seed()
    np.random.seed()  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.seed()


def _copied(argument: Any) -> Any:
    """The user's own objects among named choices stay themselves."""
    if type(argument) in (list, tuple):
        return type(argument)(map(_copied, argument))
    return copy.copy(argument)


def _state(generator: Any) -> bytes:
    return pickle.dumps(generator.__getstate__())


def _generators(root: Any) -> Iterator[Any]:
    for item in reachable([root], lambda item: filter(gc.is_tracked, _parts(item)), {}):
        if issubclass(type(item), _GENERATORS) and not isinstance(item, random.SystemRandom):
            yield item


def _parts(item: Any) -> list[Any]:
    kind = type(item)
    if kind is FunctionType:
        parts = [item.__closure__, item.__defaults__, item.__kwdefaults__, vars(item)]
        if _package(item.__globals__.get("__name__")) not in _LIBRARIES:
            for name in names_in(item.__code__):
                parts += item.__globals__.get(name), sys.modules.get(name)
        return parts
    if issubclass(kind, ModuleType):
        return [] if _package(item.__name__) in _LIBRARIES else _contents(item)
    if issubclass(kind, type):
        is_library = _package(item.__module__) in _LIBRARIES
        return [] if is_library else [*_contents(item), *item.__bases__]
    if kind is FrameType or issubclass(kind, _GENERATORS) or _package(kind.__module__) in _OPAQUE:
        return []
    return gc.get_referents(item)


def _contents(namespace: Any) -> list[Any]:
    hidden = ("__builtins__", "__loader__", "__spec__")
    return [value for name, value in list(vars(namespace).items()) if name not in hidden]


def _package(module: object) -> str:
    return str(module).partition(".")[0]
