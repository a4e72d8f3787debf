"""The client's logic is written once, as generators that yield what they need done.

`drive` does those steps by blocking, and `drive_async` by awaiting. A step's error is raised where it was yielded.
"""

import functools
import inspect
import ssl
import time
from collections.abc import Callable, Generator
from contextlib import AsyncExitStack, ExitStack
from dataclasses import dataclass, field
from typing import Any, TypeVar

import anyio
import anyio.to_thread
import httpx

T = TypeVar("T")


@dataclass(frozen=True)
class Send:
    method: str
    url: str
    headers: httpx.Headers = field(repr=False)
    body: bytes | None = field(repr=False)
    timeout: float
    is_shielded: bool

    def through(self, http: httpx.Client | httpx.AsyncClient) -> Any:
        return http.request(
            self.method,
            self.url,
            headers=self.headers,
            content=self.body,
            timeout=self.timeout,
            follow_redirects=False,
        )


@dataclass(frozen=True)
class Sleep:
    seconds: float


@dataclass(frozen=True)
class Call:
    """Calls code of the user's."""

    function: Callable[[], Any]
    blocks: bool = False
    """An event loop must hand it to a thread."""


Steps = Generator[Send | Sleep | Call, Any, T]


@functools.cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _settings_for(url: str) -> dict[str, Any]:
    if url.startswith("https:"):
        return {"verify": _tls()}
    # A proxy from the environment would read the token. No TLS is spoken, so no authorities are loaded.
    return {"trust_env": False, "verify": ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)}


def _call_blocking(function: Callable[[], Any]) -> Any:
    value = function()
    if inspect.iscoroutine(value):
        value.close()
        raise TypeError("The function gave a coroutine, which nothing here can await. Declare it `async def`.")
    return value


def drive(steps: Steps[T], http: httpx.Client | None) -> T:
    """Without `http`, connections last for one call. So there is nothing to close, and a fork is safe."""
    with ExitStack() as stack:
        resume: Callable[[Any], Send | Sleep | Call] = steps.send
        value: Any = None
        while True:
            try:
                step = resume(value)
            except StopIteration as end:
                result: T = end.value
                return result
            resume, value = steps.send, None
            try:
                if isinstance(step, Send):
                    http = http or stack.enter_context(httpx.Client(**_settings_for(step.url)))
                    value = step.through(http)
                elif isinstance(step, Sleep):
                    time.sleep(step.seconds)
                else:
                    value = _call_blocking(step.function)
            except BaseException as error:
                resume, value = steps.throw, error


async def drive_async(steps: Steps[T], http: httpx.AsyncClient | None) -> T:
    """Without `http`, connections last for one call. So one client serves any number of event loops."""
    async with AsyncExitStack() as stack:
        resume: Callable[[Any], Send | Sleep | Call] = steps.send
        value: Any = None
        while True:
            try:
                step = resume(value)
            except StopIteration as end:
                result: T = end.value
                return result
            resume, value = steps.send, None
            try:
                if isinstance(step, Send):
                    http = http or await stack.enter_async_context(httpx.AsyncClient(**_settings_for(step.url)))
                    with anyio.CancelScope(shield=step.is_shielded):
                        value = await step.through(http)
                elif isinstance(step, Sleep):
                    await anyio.sleep(step.seconds)
                else:
                    value = await anyio.to_thread.run_sync(step.function) if step.blocks else step.function()
                    if inspect.isawaitable(value):
                        value = await value
            except BaseException as error:
                resume, value = steps.throw, error
