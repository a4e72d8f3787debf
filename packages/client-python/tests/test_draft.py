import datetime as dt
import re
import uuid
from decimal import Decimal
from ipaddress import IPv4Network
from pathlib import Path
from typing import Annotated

import jsonschema
import pytest
import yaml
from pydantic import Field, HttpUrl
from real_server import run_program
from typed_tools import Card, Line, Voucher, odd, place_order

from countersign import gate_of
from countersign.__main__ import main
from countersign._draft import draft
from countersign._signature import Signature


def patterned(
    password: Annotated[str, Field(pattern=re.compile(r"^(?=.*\d).+$"))],
    names: dict[Annotated[str, Field(pattern="^a")], int],
): ...


def test_the_draft_passes_the_check_as_it_is(tmp_path, capsysbinary):
    references = [
        "typed_tools",
        "typed_tools:odd",
        "typed_tools.py:Shop.close",
        "typed_tools:Shop",
        "test_draft:patterned",
    ]
    assert main(["draft", *references]) == 0
    text = capsysbinary.readouterr().out
    (tmp_path / "countersign.yaml").write_bytes(text)
    checked = run_program(tmp_path, "check")
    assert (checked.returncode, checked.stderr) == (0, ""), text.decode()
    assert "warning" not in checked.stdout.lower()
    assert "\u202e" not in text.decode()
    assert b'"1e3"' in text
    assert b"# Left out, because the server cannot check it: pattern" in text
    assert yaml.safe_load(text)["agents"]["assistant"] == {
        "actions": ["place_order", "close", "odd", "patterned"],
        "targets": ["order/**", "close", "files/**", "patterned"],
    }


def test_a_module_includes_the_gated_methods_of_its_classes(capsysbinary):
    assert main(["draft", "typed_tools"]) == 0
    assert "close" in yaml.safe_load(capsysbinary.readouterr().out)["actions"]


def test_docstrings_describe_the_action_and_its_arguments():
    actions = yaml.safe_load(draft([place_order, odd], "bot"))["actions"]
    order, properties = actions["place_order"], actions["place_order"]["args"]["properties"]
    assert order["description"] == "Place an order, {{ as is }}, for ${NAME}. It ships tomorrow\u202e."
    assert order["target"] == "order/{{ args.order_id }}"
    assert order["args"]["required"] == ["order_id", "lines", "payment"]
    assert "db" not in properties
    assert properties["order_id"]["description"] == "The shop's number for it."
    assert properties["speed"]["description"] == 'How fast: slow or not. The default is "1e3".'
    assert actions["odd"]["args"]["properties"]["path"]["description"] == "Where."


@pytest.mark.parametrize(
    ("function", "args", "kwargs"),
    [
        (place_order, (2**70, [Line("Tea", Decimal("1E-9"))], Card(lastFour="1234")), {"db": 0, "floor": 3}),
        (place_order, (-1, [], Voucher(rest=Voucher())), {"db": 0, "at": dt.datetime(2030, 1, 2, 3, 4, 5, 6)}),
        (
            odd,
            (
                [],
                uuid.uuid4(),
                Path("a"),
                HttpUrl("http://a.example"),
                IPv4Network("10.0.0.0/8"),
                dt.date.max,
                dt.time(1),
                dt.timedelta(1),
                (1, 2.5),
                {1: b"a"},
                5,
            ),
            {},
        ),
    ],
)
def test_what_the_decorator_sends_fits_the_draft(function, args, kwargs):
    signature = gate.performer.signature if (gate := gate_of(function)) else Signature(function, ())
    [action] = yaml.safe_load(draft([function], "bot"))["actions"].values()
    sent = signature.with_defaults(signature.encode(signature.bind(args, kwargs)))
    assert list(jsonschema.Draft202012Validator(action["args"]).iter_errors(sent)) == []


def _private(): ...


def connected(db: re.Match): ...


@pytest.mark.parametrize(
    ("reference", "reason"),
    [
        ("no_such_module:pay", "No module named 'no_such_module'"),
        ("typed_tools:missing", "no attribute 'missing'"),
        ("typed_tools:TYPE_CHECKING", "not a function"),
        ("network", "no gated function"),
        ("test_draft:_private", "cannot be named"),
        ("test_draft:connected", "list it in `omit`"),
    ],
)
def test_a_fault_is_named_and_nothing_is_printed(reference, reason, capsys):
    assert main(["draft", reference]) == 1
    printed = capsys.readouterr()
    assert (printed.out, reason in printed.err) == ("", True), printed.err
