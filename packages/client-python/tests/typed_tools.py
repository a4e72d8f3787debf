"""Functions with the kinds of signature that people write."""

from __future__ import annotations

import datetime as dt
import enum
import uuid
from dataclasses import dataclass
from decimal import Decimal
from ipaddress import IPv4Network
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BaseModel, Field, HttpUrl

from countersign import LongInt, gated

if TYPE_CHECKING:
    from sqlite3 import Connection


class Speed(enum.Enum):
    SLOW = "1e3"
    FAST = "no"


@dataclass(frozen=True)
class Line:
    title: str
    price: Decimal


class Card(BaseModel):
    kind: Literal["card"] = "card"
    last_four: str = Field(alias="lastFour", pattern=r"^\d{4}$", json_schema_extra={"widget": "pin"})


class Voucher(BaseModel):
    kind: Literal["voucher"] = "voucher"
    rest: Voucher | None = None


@gated(omit=["db"])
def place_order(
    order_id: LongInt,
    lines: list[Line],
    /,
    payment: Annotated[Card | Voucher, Field(discriminator="kind")],
    speed: Speed = Speed.SLOW,
    *notes: str,
    db: Connection,
    tags: frozenset[str] = frozenset(),
    at: dt.datetime | None = None,
    **extra: int,
):
    """Place an order, {{ as is }}, for ${NAME}.

    It ships tomorrow\u202e.

    Args:
        order_id: The shop's number
            for it.
        speed: How fast: slow or not.
    """
    return order_id, lines, payment, speed, notes, db, tags, at, extra


def odd(
    untyped,
    file_id: uuid.UUID,
    path: Path,
    url: HttpUrl,
    network: IPv4Network,
    day: Annotated[dt.date, Field(ge=dt.date(2020, 1, 1))],
    clock: dt.time,
    span: dt.timedelta,
    pair: tuple[int, float],
    counts: dict[int, bytes],
    size: Annotated[int, Field(gt=0, lt=2**63)] = 0,
):
    """Take odd things.

    :param path: Where.
    """


class Shop:
    @gated
    def close(self): ...
