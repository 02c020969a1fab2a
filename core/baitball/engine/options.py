"""An optimizer with its options checked. Its signature declares them."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any

from baitball import registry
from baitball.engine import handling
from baitball.engine.traits import traits_of
from baitball.errors import InputError, unknown, whole_number
from baitball.option_types import Typed, like

DEFAULT_OPTIMIZER = "auto"
MOST_COORDINATES = 200_000_000
_MOST_DEFAULT_COORDINATES = 10_000_000
_FEWEST_GENERATIONS = 10
_SMALLEST_POPULATION = 4


def fit_population(usual: int, budget: int, dim: int = 1) -> int:
    """The usual population, shrunk if need be to leave ten generations and to fit in 80 MB."""
    most = min(budget // _FEWEST_GENERATIONS, _MOST_DEFAULT_COORDINATES // dim)
    return min(usual, max(_SMALLEST_POPULATION, most))


class Optimizer:
    def __init__(
        self, optimizer: str | Callable[..., Any], options: Mapping[str, Any] | None = None
    ) -> None:
        if isinstance(optimizer, str):
            self.name = registry.short_name(optimizer)
            self.function = registry.load("optimizer", optimizer)
        else:
            self.name = getattr(optimizer, "__name__", type(optimizer).__name__)
            self.function = optimizer
        if not callable(self.function) or not _parameters(self.function):
            raise InputError(
                f"an optimizer is a name or a function of a search, not {self.function!r}"
            )
        if not isinstance(options, Mapping | None):
            raise InputError(f"options must be a dict, not {options!r}")
        self.options: dict[str, Any] = {}  # As stated, for labels and stored work.
        self._arguments: dict[str, Any] = {}
        texts = options.texts if isinstance(options, Typed) else {}
        self.traits = traits_of(self.function)
        self.handling: str | float = "feasibility"
        for name, value in (options or {}).items():
            if name == handling.OPTION and name not in self.defaults:
                self.options[name] = self.handling = self._checked_handling(value)
                continue
            self.options[name], self._arguments[name] = self._checked(name, value, texts.get(name))

    @functools.cached_property
    def defaults(self) -> dict[str, Any]:
        return {
            p.name: p.default for p in _parameters(self.function)[1:] if p.default is not p.empty
        }

    def is_compiled(self, dim: int, budget: int, constrained: bool) -> bool:
        """Whether it does its work in compiled code, and so gains from threads."""
        compiled = self.traits.compiled
        return compiled(dim, budget, constrained) if callable(compiled) else compiled

    def chosen_options(self) -> list[tuple[str, Any]]:
        """Those that differ from the defaults. A given population always does: it is not fitted."""
        defaults = {handling.OPTION: "feasibility"} | self.defaults
        return [
            (k, v)
            for k, v in sorted(self.options.items())
            if k == "population" or repr(v) != repr(defaults.get(k))
        ]

    def options_for(self, budget: int, dim: int) -> dict[str, Any]:
        """The options of one run: the user's, and a default population that fits the budget."""
        options = dict(self._arguments)
        usual = self.defaults.get("population")
        if isinstance(usual, int):
            options.setdefault("population", fit_population(usual, budget, dim))
        if options.get("population") is not None:
            most = MOST_COORDINATES // dim
            options["population"] = whole_number("population", options["population"], 1, most)
        return options

    def _checked_handling(self, rule: Any) -> str | float:
        try:
            if self.traits.constraints:
                raise ValueError("it handles constraints itself")
            return handling.checked(rule)
        except ValueError as error:
            raise InputError(f"option {handling.OPTION}={rule!r} of {self.name}: {error}") from None

    def _checked(self, name: str, value: Any, text: str | None) -> tuple[Any, Any]:
        """The option as it is recorded, and as the function receives it."""
        parameters = {p.name: p for p in _parameters(self.function)[1:]}
        if name not in parameters:
            if any(p.kind == p.VAR_KEYWORD for p in parameters.values()):
                return value, value
            raise unknown(f"option of {self.name}:", name, [*parameters, handling.OPTION])
        parameter = parameters[name]
        try:
            if parameter.annotation is not parameter.empty:
                value = _validated(parameter.annotation, value)
                return value, value
            argument = like(parameter.default, value, text)
        except ValueError as error:
            raise InputError(f"option {name}={value!r} of {self.name}: {error}") from None
        # 1 stays 1 beside a default of 0.5, since stored studies are labelled with it.
        is_reread = isinstance(value, str) or isinstance(argument, str)
        return argument if is_reread else value, argument


def _validated(annotation: Any, value: Any) -> Any:
    import pydantic

    try:
        return _validator(annotation).validate_python((value,))[0]
    except pydantic.ValidationError as error:
        raise ValueError(error.errors()[0]["msg"].lower()) from None


def _parameters(function: Callable[..., Any]) -> tuple[inspect.Parameter, ...]:
    # A callable object, such as a dataclass, need not be hashable.
    read = _read_parameters if inspect.isfunction(function) else _read_parameters.__wrapped__
    return read(function)


@functools.lru_cache(maxsize=256)
def _read_parameters(function: Callable[..., Any]) -> tuple[inspect.Parameter, ...]:
    return tuple(inspect.signature(function, eval_str=True).parameters.values())


@functools.lru_cache(maxsize=256)
def _validator(annotation: Any) -> Any:
    import pydantic

    config = pydantic.ConfigDict(allow_inf_nan=False, arbitrary_types_allowed=True)
    return pydantic.TypeAdapter(tuple[annotation], config=config)
