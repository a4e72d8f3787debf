"""Sends requests that are safe to repeat, and repeats them byte for byte."""

import copy
import json
import math
import os
import random
import re
import time
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

import httpx

from ._errors import CountersignError
from ._json import JsonObject, encode_body
from ._steps import Send, Sleep, Steps
from ._types import Proposal

DEFAULT_URL = "http://127.0.0.1:7411"
DEFAULT_ATTEMPTS = 6
DEFAULT_TIMEOUT_S = 60.0
LAST_REPORT_TIMEOUT_S = 2.0
FIRST_BACKOFF_S = 0.25
MAX_BACKOFF_S = 8.0
# A server that asks for a longer pause gets no retry: the error says how long it asked for.
MAX_RETRY_AFTER_S = 60.0
NEVER_CONNECTED = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
# These judge the request's own text, so no earlier copy of it was taken either.
NEVER_ACCEPTABLE = ("invalid_request", "too_large")
# The operation exists already, and this reply does not say how it ends.
OPERATION_EXISTS = ("duplicate", "key_conflict", "revision_conflict")
PROPOSAL_FIELDS = ("id", "status", "final", "outcome")


@dataclass(frozen=True)
class _Failure:
    code: str
    message: str
    was_refused: bool
    http_status: int | None = None
    retry_after: float | None = None
    proposal: Proposal | None = None

    @property
    def may_pass(self) -> bool:
        return is_outage(self.http_status) and (self.retry_after or 0) <= MAX_RETRY_AFTER_S


def is_outage(http_status: int | None) -> bool:
    return http_status is None or http_status >= 500 or http_status in (408, 429)


def require_seconds(name: str, value: float) -> float:
    if isinstance(value, (int, float)) and value >= 0:
        return value
    raise ValueError(f"`{name}` must be a number of seconds, and not negative.")


def _parse_url(text: str) -> str:
    try:
        url = urlsplit(text.strip())
        is_plain = "@" not in url.netloc and not url.query and not url.fragment and url.port != 0
        if url.scheme in ("http", "https") and url.hostname and is_plain:
            return url.geturl().rstrip("/")
    except ValueError:
        pass
    raise ValueError(f"Countersign's URL must look like {DEFAULT_URL}, with no credentials or query.")


def _parse_retry_after(header: str) -> float | None:
    if re.fullmatch("[0-9]+", header):
        return float(header)
    try:
        return max(parsedate_to_datetime(header).timestamp() - time.time(), 0)
    except ValueError:
        return None


def _parse_object(content: bytes) -> dict[str, Any]:
    try:
        value = json.loads(content)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _read_reply(response: httpx.Response, expects: tuple[str, ...]) -> dict[str, Any] | _Failure:
    reply, status = _parse_object(response.content), response.status_code
    if response.is_success and all(name in reply for name in expects):
        return reply
    retry_after = _parse_retry_after(response.headers.get("retry-after", ""))
    code, detail = reply.get("code"), reply.get("detail")
    if isinstance(code, str) and isinstance(detail, str):
        was_refused = response.is_client_error and code not in OPERATION_EXISTS
        proposal = Proposal.from_json(reply["proposal"]) if isinstance(reply.get("proposal"), dict) else None
        return _Failure(code, detail, was_refused, status, retry_after, proposal)
    message = f"The reply (HTTP {status}) is not Countersign's. Check the URL, and any proxy in between."
    return _Failure("unreadable_reply", message, False, status, retry_after)


def _backoff(attempt: int) -> float:
    return min(FIRST_BACKOFF_S * 2.0 ** min(attempt - 1, 32), MAX_BACKOFF_S) * random.uniform(0.5, 1)


def _authorise(token: str | None) -> httpx.Headers | None:
    """`Headers` masks the token in its repr, so an error report that lists local variables does not show it."""
    token = (os.environ.get("COUNTERSIGN_TOKEN", "") if token is None else token).strip()
    # httpx would quote a malformed token in its error.
    return httpx.Headers({"authorization": f"Bearer {token}"}) if re.fullmatch("[!-~]+", token) else None


class Http:
    def __init__(self, url: str | None, token: str | None, attempts: int, timeout: float) -> None:
        self.url = _parse_url(os.environ.get("COUNTERSIGN_URL", DEFAULT_URL) if url is None else url)
        headers = _authorise(token)
        if headers is None:
            raise ValueError("Pass `token` or set COUNTERSIGN_TOKEN. `countersign token create NAME` prints one.")
        if not isinstance(attempts, int) or attempts < 1:
            raise ValueError("`attempts` must be a whole number, at least 1.")
        if not 0 < timeout < math.inf:
            raise ValueError("`timeout` must be a number of seconds, more than 0.")
        self._headers = headers
        self.attempts = attempts
        self.timeout = timeout
        self._is_shielded = False

    def for_last_report(self) -> "Http":
        """Sends once and briefly, even from a task that is being cancelled."""
        hasty = copy.copy(self)
        hasty.attempts, hasty.timeout, hasty._is_shielded = 1, LAST_REPORT_TIMEOUT_S, True
        return hasty

    def send(
        self,
        method: str,
        path: str,
        body: JsonObject | None = None,
        *,
        expects: tuple[str, ...] = PROPOSAL_FIELDS,
        hold: float = 0,
        key: str | None = None,
        is_first: bool = False,
    ) -> Steps[dict[str, Any]]:
        """`expects` names fields that the real reply has, and a proxy's page does not.

        `is_first` says that no earlier call can have asked for the same, so a refusal proves that nothing comes of it.
        """
        headers = self._headers.copy()
        if body is not None:
            headers["content-type"] = "application/json"
        url = self.url + path + (f"?wait={hold:.3f}" if hold > 0 else "")
        content = None if body is None else encode_body(body)
        request = Send(method, url, headers, content, hold + self.timeout, self._is_shielded)
        is_untouched, count = is_first, 1
        while isinstance(answer := (yield from self._attempt(request, expects)), _Failure):
            is_untouched = is_untouched and answer.was_refused
            if count == self.attempts or not answer.may_pass:
                is_none = is_untouched or (body is not None and answer.code in NEVER_ACCEPTABLE)
                raise CountersignError(
                    answer.message,
                    code=answer.code,
                    outcome="none" if is_none else "unknown",
                    http_status=answer.http_status,
                    retry_after=answer.retry_after,
                    key=key,
                    proposal=answer.proposal,
                )
            yield Sleep((answer.retry_after or 0) + _backoff(count))
            count += 1
        return answer

    def _attempt(self, request: Send, expects: tuple[str, ...]) -> Steps[dict[str, Any] | _Failure]:
        try:
            return _read_reply((yield request), expects)
        except httpx.RequestError as error:
            # The error is not kept as a cause, because its frames hold the token. Only a failure to connect is
            # quoted, since others may quote what was sent or received.
            reason = str(error) if isinstance(error, httpx.ConnectError) else type(error).__name__
            message = f"Countersign at {self.url} did not answer ({reason})."
            return _Failure("unreachable", message, isinstance(error, NEVER_CONNECTED))
