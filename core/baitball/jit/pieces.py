"""Functions that only compiled code calls get no machine code of their own.

Numba optimizes and assembles every function, and then does both again in each caller.
"""

import functools
from types import SimpleNamespace
from typing import Any

from llvmlite import binding as llvm
from numba.core import cgutils, codegen, config

_ENVIRONMENT = "_ZN08NumbaEnv"
_BY_ADDRESS = codegen.RuntimeLinker.PREFIX  # How functions that call each other do so.
_LANES = "<16 x double>"
_NOT_LOADED = SimpleNamespace(set_env=lambda name, environment: None)


class Piece(codegen.JITCodeLibrary):
    """LLVM code that waits to be linked into a caller, unless somebody asks for its address."""

    def __init__(self, state: Any) -> None:
        super().__init__(state.targetctx.codegen(), state.func_id.func_qualname)
        self._stands_alone = not state.flags.no_cpython_wrapper
        self._is_linked = self._calls_by_address = self._has_lanes = False
        self.enable_object_caching()

    @property
    def codegen(self) -> Any:
        return self._codegen if self._stands_alone else _NOT_LOADED

    def add_ir_module(self, module: Any) -> None:
        text = str(module)
        # Code that handles Python objects finds them through a global, which must have an address.
        self._stands_alone |= text.count(_ENVIRONMENT) > 1
        self._calls_by_address |= _BY_ADDRESS in text
        self._has_lanes |= _LANES in text
        parsed = llvm.parse_assembly(cgutils.normalize_ir_text(text))
        parsed.verify()
        self.add_llvm_module(parsed)

    def _optimize_functions(self, module: Any) -> None:
        """Just enough to keep it short. The rest is done once, to the whole.

        Combining instructions this early would keep the caller from vectorizing a helper's loops.
        """
        module.data_layout = self._codegen._data_layout
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.add_refprune_pass()
        passes.run(module, self._codegen._pass_builder())

    def finalize(self) -> None:
        for callee in set(self._linking_libraries):
            self._calls_by_address |= _calls_by_address(callee)
            self._has_lanes |= isinstance(callee, Piece) and callee._has_lanes
            self._reload_init.update(callee._reload_init)
        self._finalized = True
        if self._stands_alone or self._calls_by_address:
            self._load()

    def _load(self) -> None:
        self._stands_alone = True
        self._link()
        self._optimize_final_module()
        self._final_module.verify()
        self._finalize_final_module()

    def _optimize_final_module(self) -> None:
        """Loops over `Lanes` are as wide as they need be. Unrolling them only takes time."""
        if not self._has_lanes:
            super()._optimize_final_module()
            return
        inlining, builder = self._codegen._module_pass_manager(opt=0, cost="cheap")
        inlining.run(self._final_module, builder)
        tuning = llvm.create_pipeline_tuning_options(speed_level=config.OPT)
        tuning.loop_unrolling = tuning.loop_interleaving = tuning.slp_vectorization = False
        tuning.loop_vectorization = config.LOOP_VECTORIZE
        builder = llvm.create_pass_builder(self._codegen._tm, tuning)
        passes = builder.getModulePassManager()
        passes.add_refprune_pass()
        passes.run(self._final_module, builder)

    def _link(self) -> None:
        """Each callee once, and after its callers: the linker drops what nothing yet refers to."""
        if not self._is_linked:
            for callee in reversed(list(self._callees({}))):
                module = codegen.JITCodeLibrary._get_module_for_linking(callee)
                self._final_module.link_in(module, preserve=True)
            self._is_linked, self._shared_module = True, None

    def _callees(self, found: dict[Any, None]) -> dict[Any, None]:
        for callee in self._linking_libraries:
            if callee not in found:
                if isinstance(callee, Piece) and not callee._is_linked:
                    callee._callees(found)
                found[callee] = None
        return found

    def _get_module_for_linking(self) -> Any:
        """For a caller of Numba's own, which expects the callees inside."""
        self._ensure_finalized()
        self._link()
        return super()._get_module_for_linking()

    def get_pointer_to_function(self, name: str) -> Any:
        self._ensure_finalized()
        if not self._stands_alone and any(f.name == name for f in self.get_defined_functions()):
            self._load()
        return super().get_pointer_to_function(name)

    def serialize_using_object_code(self) -> Any:
        self._ensure_finalized()
        if not self._stands_alone:
            self._load()
        return super().serialize_using_object_code()


@functools.lru_cache(maxsize=256)
def _calls_by_address(library: Any) -> bool:
    if isinstance(library, Piece):
        return library._calls_by_address
    variables = library._get_module_for_linking().global_variables
    return any(variable.name.startswith(_BY_ADDRESS) for variable in variables)
