"""What the tests of gated functions share."""

import threading
from dataclasses import dataclass
from decimal import Decimal

from countersign import (
    LongInt,
    gated,
)

AGENT = "python-agent"


@dataclass
class Receipt:
    number: int
    amount: Decimal


def only_proposal(server, name):
    [item] = server.ask("reviewer", "GET", f"/v1/proposals?target=py/{name}")["items"]
    return server.proposal(item["id"])


class Account:
    def __init__(self):
        self.paid = []

    @gated(action="py_allow", omit=["session"])
    def pay(self, name: str, id: LongInt, session: threading.Event) -> int:
        self.paid.append((id, session))
        return id

    @gated(action="py_once")
    @classmethod
    def open(cls, name: str) -> str:
        return cls.__name__
