"""Work that Numba does while compiling, and that our functions can do without."""

import contextlib
import gc
import importlib
from collections.abc import Iterator
from typing import Any

from numba.core import compiler_machinery, postproc, transforms, typed_passes
from numba.core.compiler_lock import global_compiler_lock
from numba.np import linalg

from baitball.jit.pieces import Piece

_NUMBAS_LOWERING = compiler_machinery._pass_registry.get(typed_passes.NativeLowering).pass_inst
_lower, _post_process = _NUMBAS_LOWERING.run_pass, postproc.PostProcessor.run


@contextlib.contextmanager
def _replaced(owner: Any, name: str, value: Any) -> Iterator[None]:
    usual = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, usual)


# This module imports SciPy's linear algebra only to learn that it is installed, as we require.
with _replaced(linalg, "ensure_blas", lambda: None):
    importlib.import_module("numba.np.arraymath")


@contextlib.contextmanager
def hastened() -> Iterator[None]:
    """For the time of one compilation. The lock keeps other threads' from seeing the changes."""
    with (
        global_compiler_lock,
        _replaced(_NUMBAS_LOWERING, "run_pass", _lower_as_piece),
        _replaced(postproc.PostProcessor, "run", _post_process_lazily),
    ):
        collecting = gc.isenabled()
        gc.disable()  # Looking through the compiler's many objects would take a tenth of its time.
        try:
            yield
        finally:
            if collecting:
                gc.enable()


class Passes(compiler_machinery.PassManager):
    def run(self, state: Any) -> None:
        code = state.func_id.code
        # Generators, `with` and unrolled loops read lifetimes from before their own changes.
        special = code.co_exceptiontable or "literal_unroll" in code.co_names
        state.func_id.lifetimes_can_wait = not (special or state.func_id.is_generator)
        super().run(state)

    def _runPass(self, index: int, step: Any, state: Any) -> None:
        """Without the timers and events, which cost more than most passes on a small helper."""
        step.analysis = self._analysis
        step.run_pass(state)


def _lower_as_piece(state: Any) -> Any:
    """For Numba's own versions of builtins and of NumPy's routines."""
    is_numbas = str(state.func_id.modname).startswith("numba.")
    if is_numbas and state.library is None and state.flags.no_cpython_wrapper:
        state.library = Piece(state)
    return _lower(state)


def _post_process_lazily(
    self: Any, emit_dels: bool = False, extend_lifetimes: bool = False
) -> None:
    """Numba finds each variable's lifetime after nine of its passes, and reads it after two."""
    function = self.func_ir
    if not getattr(function.func_id, "lifetimes_can_wait", False):
        _post_process(self, emit_dels, extend_lifetimes)
        return
    function.blocks = transforms.canonicalize_cfg(function.blocks)
    function.variable_lifetime = postproc.VariableLifetime(function.blocks)
    function.generator_info = None
    if emit_dels:
        self._insert_var_dels(extend_lifetimes=extend_lifetimes)
