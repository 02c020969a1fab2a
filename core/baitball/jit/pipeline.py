"""The decorators, and the passes that they add to Numba's."""

import functools
import sys
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

from numba.core import compiler, config, cpu, errors, ir, typed_passes
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.registry import CPUDispatcher, cpu_target
from numba.extending import is_jitted

from baitball import reach
from baitball.cache import keep_on_disk
from baitball.jit.explaining import explained
from baitball.jit.fusion import Fusion
from baitball.jit.haste import Passes, hastened
from baitball.jit.inference import Inference
from baitball.jit.lowering import Lower
from baitball.jit.pieces import Piece
from baitball.jit.spelling import respell

# Fused multiply-add is the only liberty taken: NaN, infinity and the order of sums stay intact.
# A user's function that Python could run as well goes without it, and so rounds as Python does.
_FLAGS = {"error_model": "numpy", "fastmath": {"contract"}, "no_cfunc_wrapper": True}
_CHECKS_SWITCH = "__baitball_checks__"


def compiled(function: Callable[..., Any] | None = None, *, cache: bool = False) -> Any:
    """Compile a function with Numba, with the engine's flags and without the GIL.

    The plain Python functions that it calls are compiled with it.

    An index out of range and an integer division by zero raise, with the file and line, unless the
    function's module or top-level package sets ``__baitball_checks__ = False``.

    With ``cache=True`` the machine code is kept on disk until any source file of the function's
    top-level package, or of baitball's compiled core, changes. Numba freezes global values into
    the code, so cache only functions that depend on nothing else.
    """
    if function is None:
        return functools.partial(compiled, cache=cache)
    dispatcher = _with_engine_flags(function)
    if cache:
        keep_on_disk(dispatcher, function)
    return dispatcher


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a small helper into each compiled function that calls it. Python cannot call it."""
    return _with_engine_flags(function, forceinline=True, no_cpython_wrapper=True)


def checked(
    function: Any, error_model: str = "python", fastmath: frozenset[str] = frozenset()
) -> Any:
    """For a plain Numba function, a twin with the checks of `compiled`. Anything else as it is.

    The function's own flags hold. The other arguments stand in for those that it does not set.
    """
    if is_jitted(function) and not isinstance(function, _Dispatcher):
        return _twin(function, error_model, fastmath)
    return function


@functools.lru_cache(maxsize=1024)
def _twin(function: Any, error_model: str, fastmath: frozenset[str]) -> Any:
    own = {name: value for name, value in function.targetoptions.items() if value is not None}
    if own.get("forceobj"):
        return function
    checks = _wants_checks(function.py_func)
    flags = {"error_model": error_model, "fastmath": set(fastmath), "boundscheck": checks} | own
    twin = _Twin(function.py_func, function.locals, flags)
    if not function._can_compile:  # It was declared with its signatures.
        for signature in function.nopython_signatures:
            twin.compile(signature)
        twin.disable_compile()
    return twin


def _helper(function: Any) -> Any:
    """Compiled anew if anything that it reaches has changed, as happens in a notebook."""
    try:
        return _helper_as_of(function, reach.digest(function))
    except Exception:  # Pickling a user's values may raise anything.
        return _helper_as_of(function, "")


@functools.lru_cache(maxsize=1024)
def _helper_as_of(function: Any, digest: str) -> Any:
    code, defaults = function.__code__, function.__defaults__ or ()
    named = code.co_varnames[code.co_argcount :][: code.co_kwonlyargcount]
    if len(function.__kwdefaults__ or ()) == len(named):  # Numba confuses keyword-only arguments.
        code = code.replace(co_argcount=code.co_argcount + len(named), co_kwonlyargcount=0)
        defaults += tuple(function.__kwdefaults__[name] for name in named)
    copy = FunctionType(code, function.__globals__, None, defaults, function.__closure__)
    return _with_engine_flags(copy, fastmath=False, no_cpython_wrapper=True)


def _is_plain_helper(value: Any) -> bool:
    """Whether it is a Python function of which Numba has no version of its own."""
    if not isinstance(value, FunctionType) or cpu_target.typing_context._get_global_type(value):
        return False
    home = str(value.__module__)
    return home.startswith("baitball.") or (
        reach.is_foreign(value) and not home.startswith("scipy.")
    )


def _needs_compiling(function: Any) -> bool:
    """Whether it names something that Python cannot call."""
    names = function.__code__.co_names
    values = [function.__globals__.get(name) for name in names]
    values += [cell.cell_contents for cell in function.__closure__ or ()]
    modules = [vars(value) for value in values if isinstance(value, ModuleType)]
    return any(
        value.targetoptions.get("forceinline")
        if is_jitted(value)
        else isinstance(value, FunctionType) and value.__module__.startswith("baitball.simd")
        for value in values + [module.get(name) for module in modules for name in names]
    )


def _with_engine_flags(function: Any, **flags: bool) -> Any:
    function = getattr(function, "py_func", function)
    return _Dispatcher(function, {}, _FLAGS | flags | {"boundscheck": _wants_checks(function)})


def _wants_checks(function: Any) -> bool:
    package = sys.modules.get(str(function.__module__).partition(".")[0])
    return bool(function.__globals__.get(_CHECKS_SWITCH, getattr(package, _CHECKS_SWITCH, True)))


class _Dispatcher(CPUDispatcher):
    """A class of its own, since a pickled dispatcher keeps its class but not its pipeline."""

    def __init__(self, function: Any, local_types: Any, flags: dict[str, Any]) -> None:
        nogil = "objmode" not in function.__code__.co_names  # Numba warns of the two together.
        options = flags | {"nopython": True, "nogil": nogil}
        super().__init__(function, local_types, options, self._pipeline())

    def compile(self, sig: Any) -> Any:
        with hastened():
            return super().compile(sig)

    def _pipeline(self) -> type:
        return Pipeline


class _Twin(_Dispatcher):
    def _pipeline(self) -> type:
        return _CheckingPipeline


class Pipeline(compiler.CompilerBase):
    """Numba's passes, with our own type inference and lowering."""

    def compile_extra(self, function: Any) -> Any:
        flags = self.state.flags
        fuses = getattr(flags.fastmath, "flags", None) == _FLAGS["fastmath"]
        in_doubt = fuses and reach.is_foreign(function) and not flags.forceinline
        if in_doubt and not _needs_compiling(function):
            flags.fastmath = self.state.targetctx.fastmath = cpu.FastMathOptions(False)
        try:
            return super().compile_extra(function)
        except (errors.ForceLiteralArg, Warning):
            raise
        except Exception as error:
            if config.FULL_TRACEBACKS or not reach.is_foreign(function):
                raise
            raise explained(function, error) from None

    def define_pipelines(self) -> list[Any]:
        manager = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        ours = self._replacements()
        manager.__class__ = Passes
        manager.passes = [
            (step, description)
            for theirs, description in manager.passes
            for step in ours.get(theirs, [theirs])
        ]
        manager.finalize()
        return [manager]

    def _replacements(self) -> dict[Any, list[Any]]:
        return {
            typed_passes.NopythonTypeInference: [_CompileHelpers, Inference],
            typed_passes.InlineOverloads: [typed_passes.InlineOverloads, Fusion],
            typed_passes.NativeLowering: [_Lowering],
        }


class _CheckingPipeline(Pipeline):
    """Adds only the checks, so that a plain Numba function gives the values that it always does."""

    def _replacements(self) -> dict[Any, list[Any]]:
        inference = typed_passes.NopythonTypeInference
        return {inference: [_CompileHelpers, inference], typed_passes.NativeLowering: [_Lowering]}


@register_pass(mutates_CFG=False, analysis_only=False)
class _CompileHelpers(FunctionPass):
    """Compiles each Python function that the code names, and checks each plain Numba function."""

    _name = "baitball_compile_helpers"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        inherited = state.flags.error_model, frozenset(getattr(state.flags.fastmath, "flags", ()))
        constants: dict[str, Any] = {}
        for block in state.func_ir.blocks.values():
            for assignment in block.find_insts(ir.Assign):
                source, name = assignment.value, assignment.target.name
                if isinstance(source, ir.Global | ir.FreeVar):
                    constants[name] = source.value
                elif isinstance(source, ir.Expr) and source.op == "getattr":
                    owner = constants.get(source.value.name)
                    if isinstance(owner, ModuleType):
                        constants[name] = getattr(owner, source.attr, None)
                value: Any = constants.get(name)
                twin = value
                if _is_plain_helper(value):
                    twin = _helper(value)
                elif state.flags.boundscheck:
                    twin = checked(value, *inherited)
                if twin is not value:
                    assignment.value = ir.Global(twin.__name__, twin, source.loc)
        respell(state.func_ir, constants)
        return True


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.BaseNativeLowering):
    _name = "baitball_lowering"

    @property
    def lowering_class(self) -> type:
        return Lower

    def run_pass(self, state: Any) -> Any:
        if state.library is None:
            state.library = Piece(state)
        return super().run_pass(state)
