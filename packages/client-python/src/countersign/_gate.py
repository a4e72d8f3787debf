"""The decorator that makes a function wait for approval."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar, overload

from . import _api
from ._client import Client
from ._errors import AlreadyDone, CountersignError, NotRun, OutcomeUnknown, Refused, StillWaiting
from ._http import require_seconds
from ._json import JsonObject, without_none
from ._perform import Attempt, Performer, logger
from ._signature import Signature, name_of
from ._steps import Call, Steps
from ._types import Proposal, Repeats, Source

Function = TypeVar("Function", bound=Callable[..., Any])
OnPending = Callable[[Proposal], object]


@dataclass(frozen=True)
class _Options:
    client: Client | None = None
    key: str | None = None
    repeats: Repeats | None = None
    revises: str | None = None
    source: Source | None = None
    wait: float | None = None


_NO_OPTIONS = _Options()
_options: ContextVar[_Options] = ContextVar("countersign.options", default=_NO_OPTIONS)


@contextmanager
def _set_options(options: _Options) -> Iterator[None]:
    token = _options.set(options)
    try:
        yield
    finally:
        _options.reset(token)


@contextmanager
def using(
    *,
    client: Client | None = None,
    key: str | None = None,
    repeats: Repeats | None = None,
    revises: str | None = None,
    source: Source | None = None,
    wait: float | None = None,
) -> Iterator[None]:
    """Sets options for the gated functions that this block calls, in this thread or task."""
    given = without_none(client=client, key=key, repeats=repeats, revises=revises, source=source, wait=wait)
    with _set_options(replace(_options.get(), **given)):
        yield


@dataclass(frozen=True)
class Gate:
    """What `gated` knows of a function. Adapters for frameworks work with this."""

    action: str
    performer: Performer
    client: Client | None
    key: Callable[[JsonObject], str | int] | None
    wait: float
    on_pending: OnPending | None
    supplied: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """A bound method's instance."""

    def attempt(
        self,
        args: JsonObject,
        *,
        client: Client | None = None,
        key: str | None = None,
        repeats: Repeats | None = None,
        source: Source | None = None,
        wait: float = 0,
        omitted: Mapping[str, Any] | None = None,
    ) -> Attempt:
        """Proposes arguments that are JSON already, as a model's are, and runs the function if that is approved.

        It raises only `CountersignError`. `omitted` has the values of the parameters that `omit` lists.
        """
        self.require_blocking()
        client = self._client_for(client)
        options = _Options(key=key, repeats=repeats, source=source, wait=wait)
        return client._drive(self._attempt(client, args, omitted or {}, options))[1]

    async def attempt_async(
        self,
        args: JsonObject,
        *,
        client: Client | None = None,
        key: str | None = None,
        repeats: Repeats | None = None,
        source: Source | None = None,
        wait: float = 0,
        omitted: Mapping[str, Any] | None = None,
    ) -> Attempt:
        """`attempt` for an event loop. A function that blocks runs in a thread."""
        client = self._client_for(client)
        options = _Options(key=key, repeats=repeats, source=source, wait=wait)
        return (await client._drive_async(self._attempt(client, args, omitted or {}, options)))[1]

    def require_blocking(self) -> None:
        if self.performer.is_async:
            raise TypeError(f"The function of {self.action} is async, so it must be called through an async client.")

    def _client_for(self, client: Client | None) -> Client:
        return client or _options.get().client or self.client or Client()

    def _key_of(self, args: JsonObject) -> str | None:
        key = self.key(args) if self.key else None
        if key is None or (isinstance(key, (str, int)) and not isinstance(key, bool) and key != ""):
            return key if key is None or isinstance(key, str) else str(key)
        raise TypeError(f"The `key` of {self.action} must give an integer, or a string that is not empty.")

    def _attempt(
        self, client: Client, args: JsonObject, given: Mapping[str, Any], options: _Options
    ) -> Steps[tuple[Proposal, Attempt]]:
        wait = require_seconds("wait", self.wait if options.wait is None else options.wait)
        args = self.performer.signature.with_defaults(args)
        proposing = _api.propose(
            client._http,
            self.action,
            args,
            key=self._key_of(args) if options.key is None else options.key,
            repeats=options.repeats,
            revises=options.revises,
            source=options.source,
            wait=wait,
        )
        first, left = yield from _api.propose_within(client._http, proposing, wait)
        if first.current.status == "pending":
            logger.info("Proposal %s of %s waits for a person.", first.current.id, self.action)
            if self.on_pending:
                yield Call(functools.partial(self.on_pending, first.current))
        return first, (yield from self.performer.perform(client._http, first, {**self.supplied, **given}, left))

    def _call(self, client: Client, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> Steps[Attempt]:
        signature, options = self.performer.signature, _options.get()
        given = signature.bind(args, kwargs)
        # What names this operation must not name those of gated functions that this one calls.
        with _set_options(replace(options, key=None, repeats=None, revises=None)):
            first, attempt = yield from self._attempt(client, signature.encode(given), given, options)
        if isinstance(attempt.error, (NotRun, CountersignError)) and attempt.proposal.outcome == "unknown":
            # Passed on as it is, it would tell the caller that this function did not run.
            raise OutcomeUnknown(
                f"Proposal {attempt.proposal.current.id} of {self.action} ran in part, and may have taken effect. "
                f"A call inside it raised {type(attempt.error).__name__}.",
                attempt.proposal,
            ) from attempt.error
        if attempt.ran:
            return attempt
        is_spent = first.replayed and first.final and first.note is None
        is_guess = first.replayed and first.note is not None and attempt.proposal.outcome == "done"
        if is_guess:
            actions = yield from _api.actions(client._http)
            is_guess = not any(action.once for action in actions if action.name == self.action)
        return replace(attempt, value=self._recorded_result(attempt.proposal, is_guess, is_spent))

    def _recorded_result(self, proposal: Proposal, is_guess: bool, is_spent: bool) -> Any:
        """`is_guess` says that no key ties this call to the proposal: it only looked the same.

        `is_spent` says that one does, and that the proposal had ended before this call.
        """
        current, signature = proposal.current, self.performer.signature
        subject = f"Proposal {current.id} of {self.action}"
        if proposal.outcome == "unknown":
            raise OutcomeUnknown(f"{subject} was started by another call, and may have taken effect.", proposal)
        if not proposal.final:
            raise StillWaiting(f"{subject} is still {current.status}. Call again to go on waiting.", proposal)
        if proposal.outcome == "none":
            reported = proposal.result.get("message") if isinstance(proposal.result, dict) else None
            retry = is_spent and f'(That was an earlier call. To ask again, use `using(revises="{current.id}")`.)'
            reason = " ".join(str(part) for part in (current.message or current.code, reported, retry) if part)
            raise Refused(f"{subject} ended as {current.status}, with no effect. {reason}".strip(), proposal)
        if is_guess:
            advice = "Nothing new was run. To ask for a second write, give each call a key of its own."
            if signature.has_hidden_input:
                raise AlreadyDone(f"{subject} had the same arguments, and is done. {advice}", proposal)
            logger.warning("%s had the same arguments, and is done. %s", subject, advice)
        try:
            return signature.decode_result(proposal.json)
        except ValueError as error:
            raise AlreadyDone(f"{subject} is done, but has no result to give: {error}.", proposal) from None

    def _wrap(self) -> Callable[..., Any]:
        def blocking(*args: Any, **kwargs: Any) -> Any:
            client = self._client_for(None)
            return _value_of(client._drive(self._call(client, args, kwargs)))

        async def awaiting(*args: Any, **kwargs: Any) -> Any:
            client = self._client_for(None)
            return _value_of(await client._drive_async(self._call(client, args, kwargs)))

        function = self.performer.signature.function
        wrapper = functools.wraps(function)(awaiting if self.performer.is_async else blocking)
        wrapper.__dict__["__countersign__"] = self
        return wrapper


def _value_of(attempt: Attempt) -> Any:
    if attempt.error is not None:
        raise attempt.error
    return attempt.value


def gate_of(function: Callable[..., Any]) -> Gate | None:
    """The gate of a function or a bound method, if it is `gated`."""
    gate = getattr(function, "__countersign__", None)
    if not isinstance(gate, Gate):
        return None
    receiver = gate.performer.signature.receiver
    return replace(gate, supplied={receiver: function.__self__}) if receiver and inspect.ismethod(function) else gate


@overload
def gated(
    function: Function,
    /,
    *,
    action: str | None = None,
    client: Client | None = None,
    key: Callable[[JsonObject], str | int] | None = None,
    wait: float = ...,
    no_effect: type[Exception] | tuple[type[Exception], ...] = (),
    omit: Collection[str] = (),
    keep_result: bool = True,
    on_pending: OnPending | None = None,
) -> Function: ...
@overload
def gated(
    *,
    action: str | None = None,
    client: Client | None = None,
    key: Callable[[JsonObject], str | int] | None = None,
    wait: float = ...,
    no_effect: type[Exception] | tuple[type[Exception], ...] = (),
    omit: Collection[str] = (),
    keep_result: bool = True,
    on_pending: OnPending | None = None,
) -> Callable[[Function], Function]: ...
def gated(
    function: Callable[..., Any] | None = None,
    /,
    *,
    action: str | None = None,
    client: Client | None = None,
    key: Callable[[JsonObject], str | int] | None = None,
    wait: float = _api.DEFAULT_WAIT_S,
    no_effect: type[Exception] | tuple[type[Exception], ...] = (),
    omit: Collection[str] = (),
    keep_result: bool = True,
    on_pending: OnPending | None = None,
) -> Any:
    """Makes each call a proposal, and runs the function once that is approved, with the approved arguments.

    Args:
        action: The action's name. By default the function's.
        client: By default one that is made from the environment at each call.
        key: Names the operation, given the arguments as JSON.
        wait: How many seconds a call waits for a person.
        no_effect: Exceptions which prove that nothing happened. Any other makes the outcome `unknown`.
        omit: Parameters that are passed on without being proposed, such as a database session.
        keep_result: Whether the result goes on record.
        on_pending: Called with the proposal when it waits for a person.
    """

    def decorate(function: Any) -> Any:
        if isinstance(function, (staticmethod, classmethod)):
            return type(function)(decorate(function.__func__))
        if not callable(function):
            raise TypeError('`gated` takes a function. To name the action, write `@gated(action="name")`.')
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise TypeError(f"{name_of(function)} is a generator, so its return would not mean that it is done.")
        if gate_of(function):
            raise TypeError(f"{name_of(function)} is gated already.")
        if key is not None and not callable(key):
            raise TypeError("`key` must be a function of the arguments. For one call, use `with using(key=...)`.")
        harmless = no_effect if isinstance(no_effect, tuple) else (no_effect,)
        if not all(isinstance(kind, type) and issubclass(kind, Exception) for kind in harmless):
            raise TypeError("`no_effect` must be a class of exception, or a tuple of them.")
        performer = Performer(Signature(function, [omit] if isinstance(omit, str) else omit), harmless, keep_result)
        if not performer.is_async and inspect.iscoroutinefunction(inspect.unwrap(function)):
            raise TypeError(
                f"{name_of(function)} is async under a decorator that is not, so it is unclear whether to await it. "
                "Gate a function of your own that calls it."
            )
        return Gate(action or name_of(function), performer, client, key, wait, on_pending)._wrap()

    return decorate if function is None else decorate(function)
