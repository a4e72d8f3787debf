"""A function's parameters as the arguments of an action."""

import inspect
import typing
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import cached_property, partial
from types import GenericAlias, SimpleNamespace
from typing import Any

from pydantic import PydanticUserError

from ._json import JsonObject, is_same
from ._values import Codec

Parameter = inspect.Parameter


def name_of(function: Callable[..., Any]) -> str:
    return getattr(function, "__name__", type(function).__name__)


def is_required(parameter: Parameter) -> bool:
    is_variadic = parameter.kind in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
    return parameter.default is Parameter.empty and not is_variadic


class Signature:
    """Type hints are read at the first use, since they may name classes that are defined further down."""

    def __init__(self, function: Callable[..., Any], omit: Collection[str]) -> None:
        self.function = function
        self._omit = omit

    @cached_property
    def _signature(self) -> inspect.Signature:
        return inspect.signature(self.function)

    @cached_property
    def receiver(self) -> str | None:
        """The name under which a method gets its instance or class."""
        first = next(iter(self._signature.parameters), None)
        return first if first in ("self", "cls") else None

    @cached_property
    def shown(self) -> dict[str, Parameter]:
        """The parameters that the proposal holds."""
        parameters = self._signature.parameters
        for name in self._omit:
            if name not in parameters:
                raise TypeError(f"`omit` lists `{name}`, which is no parameter of {name_of(self.function)}.")
        return {name: it for name, it in parameters.items() if name not in self._omit and name != self.receiver}

    @property
    def has_hidden_input(self) -> bool:
        """Two calls may differ although their proposals are the same."""
        return len(self.shown) < len(self._signature.parameters) or not inspect.isfunction(self.function)

    def _resolve(self, annotation: Any) -> Any:
        """One hint at a time, so that those of omitted parameters need not exist at run time."""
        if annotation is Parameter.empty:
            return Any
        source = inspect.unwrap(self.function)
        names = getattr(source.func if isinstance(source, partial) else source, "__globals__", {})
        holder = SimpleNamespace(__annotations__={"hint": annotation})
        return typing.get_type_hints(holder, names, include_extras=True)["hint"]

    def _codec_of(self, parameter: Parameter) -> Codec:
        try:
            hint = self._resolve(parameter.annotation)
            if parameter.kind is Parameter.VAR_POSITIONAL:
                hint = GenericAlias(tuple, (hint, ...))
            elif parameter.kind is Parameter.VAR_KEYWORD:
                hint = GenericAlias(dict, (str, hint))
            return Codec(parameter.name, hint)
        except (NameError, PydanticUserError) as error:
            reason = str(error).split(". ")[0].splitlines()[0].rstrip(".")
            raise TypeError(
                f"The type of `{parameter.name}` in {name_of(self.function)} cannot be used: {reason}. "
                "If no reviewer needs to see it, list it in `omit`."
            ) from None

    @cached_property
    def codecs(self) -> dict[str, Codec]:
        return {name: self._codec_of(parameter) for name, parameter in self.shown.items()}

    @cached_property
    def defaults(self) -> dict[str, Any]:
        """As JSON. None and sentinels are left out: they stand for an argument that was not given."""
        defaults = {}
        for name, codec in self.codecs.items():
            default = self.shown[name].default
            if default is not Parameter.empty and default is not None:
                with suppress(TypeError, ValueError):
                    defaults[name] = codec.encode(default)
        return defaults

    def bind(self, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> dict[str, Any]:
        return dict(self._signature.bind(*args, **kwargs).arguments)

    def encode(self, given: Mapping[str, Any]) -> dict[str, Any]:
        return {
            name: codec.encode(given[name])
            for name, codec in self.codecs.items()
            if name in given and not (given[name] is None and self.shown[name].default is None)
        }

    def with_defaults(self, args: JsonObject) -> dict[str, Any]:
        """Rules and reviewers must see all that the function will get."""
        return {**self.defaults, **args}

    def _value_of(self, name: str, approved: object, given: Mapping[str, Any]) -> Any:
        codec = self.codecs[name]
        if name in given:
            # It is encoded again, because the caller may have changed the object during the wait.
            if is_same(codec.encode(given[name]), approved):
                return given[name]
            if given[name] is not None and not codec.survives(given[name]):
                raise TypeError(f"`{name}` was edited, and its type hint is not enough to rebuild it.")
        return codec.decode(approved)

    def require_omitted(self, given: Mapping[str, Any]) -> None:
        for name, parameter in self._signature.parameters.items():
            if name not in self.shown and name not in given and is_required(parameter):
                raise TypeError(
                    f"{name_of(self.function)} needs `{name}`, which no proposal holds. Pass it in `omitted`."
                )

    def call_with(self, approved: JsonObject, given: Mapping[str, Any]) -> Callable[[], Any]:
        """The call that was approved. What the reviewer saw unchanged is passed as the caller's own object."""
        if extra := approved.keys() - self.shown.keys():
            raise TypeError(f"{name_of(self.function)} takes no argument `{min(extra)}`.")
        bound = self._signature.bind_partial()
        bound.arguments.update({name: value for name, value in given.items() if name not in self.shown})
        bound.arguments.update({name: self._value_of(name, value, given) for name, value in approved.items()})
        bound.apply_defaults()
        if missing := self._signature.parameters.keys() - bound.arguments.keys():
            raise TypeError(f"{name_of(self.function)} needs the argument `{min(missing)}`.")
        return partial(self.function, *bound.args, **bound.kwargs)

    @cached_property
    def _result(self) -> Codec | None:
        try:
            return Codec("result", self._resolve(self._signature.return_annotation))
        except (NameError, PydanticUserError):
            return None

    def encode_result(self, value: object) -> Any:
        return (self._result or Codec("result", Any)).encode_result(value)

    def decode_result(self, proposal: JsonObject) -> Any:
        if self._signature.return_annotation in (None, "None"):
            return None
        if "result" not in proposal:
            raise ValueError("its result is not on record")
        if self._result is None:
            raise ValueError("its result cannot be rebuilt from the function's type hint")
        return self._result.decode(proposal["result"])
