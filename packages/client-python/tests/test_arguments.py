import datetime as dt
import sqlite3
from decimal import Decimal
from typing import Any

import pytest
from pydantic import BaseModel, Field, SecretStr
from typed_tools import Card, Line, Speed, Voucher, place_order

from countersign import gate_of
from countersign._signature import Signature

ORDER = gate_of(place_order).performer.signature


def taking(hint):
    def function(value):
        return value

    function.__annotations__ = {"value": hint}
    return Signature(function, ())


class Reading(BaseModel):
    value: Any
    hidden: int = Field(0, exclude=True)


def test_every_kind_of_parameter_is_rebuilt_from_its_json():
    at, db, lines = dt.datetime(2030, 1, 2, 3, 4), object(), [Line("Tea", Decimal("0.10"))]
    positional = (2**70, lines, Card(lastFour="1234"), Speed.FAST, "ring", "twice")
    named = {"db": db, "tags": frozenset("qwertyuiop"), "at": at, "floor": 3}
    encoded = ORDER.encode(ORDER.bind(positional, named))
    assert encoded == {
        "order_id": str(2**70),
        "lines": [{"title": "Tea", "price": "0.10"}],
        "payment": {"kind": "card", "last_four": "1234"},
        "speed": "no",
        "notes": ["ring", "twice"],
        "tags": sorted("qwertyuiop"),
        "at": "2030-01-02T03:04:00",
        "extra": {"floor": 3},
    }
    assert ORDER.call_with(encoded, {"db": db})() == place_order.__wrapped__(*positional, **named)


def test_an_argument_that_the_reviewer_removed_gets_its_default():
    given = ORDER.bind((1, [], Voucher()), {"db": None, "at": dt.datetime(2030, 1, 2)})
    approved = {name: value for name, value in ORDER.encode(given).items() if name != "at"}
    assert ORDER.call_with(approved, given)()[7] is None


def test_an_object_is_passed_as_it_is_unless_it_changed_during_the_wait():
    signature, items = taking(list[int]), [1]
    approved = signature.encode({"value": items})
    assert signature.call_with(approved, {"value": items})() is items
    items[0] = 2
    assert signature.call_with(approved, {"value": items})() == [1]


@pytest.mark.parametrize(
    ("hint", "value", "edited"), [(Any, Decimal(1), "2"), (Reading, Reading(value=1, hidden=5), {"value": 2})]
)
def test_an_edit_is_refused_if_rebuilding_would_lose_something(hint, value, edited):
    with pytest.raises(TypeError, match="not enough to rebuild"):
        taking(hint).call_with({"value": edited}, {"value": value})


@pytest.mark.parametrize("approved", [{}, {"value": 1, "other": 2}])
def test_arguments_that_the_function_does_not_match_are_refused(approved):
    with pytest.raises(TypeError, match="argument `"):
        taking(int).call_with(approved, {})


@pytest.mark.parametrize(
    ("hint", "value", "reason"),
    [
        (int, 2**53, "LongInt"),
        (float, float("nan"), "holds nan"),
        (Reading, Reading(value=[float("inf")]), "holds inf"),
        (Decimal, Decimal("NaN"), "holds NaN"),
        (SecretStr, SecretStr("hunter2"), "holds a secret"),
        (Any, iter([1]), "iterator"),
        (Any, object(), "no JSON form"),
        (bytes, b"\xff", "no JSON form"),
        (Any, {1: "a", "1": "b"}, "same in JSON"),
        (sqlite3.Connection, None, "list it in `omit`"),
        ("Missing", None, "'Missing' is not defined"),
    ],
)
def test_what_a_reviewer_could_not_see_truly_is_refused(hint, value, reason):
    with pytest.raises((TypeError, ValueError), match=f"`value`.*{reason}"):
        taking(hint).encode({"value": value})
