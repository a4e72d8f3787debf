import functools
from decimal import Decimal

import pytest
from gating import AGENT, Account

from countersign import (
    WAIT_TOOL,
    gated,
    start_async_run,
    start_run,
)

pytestmark = pytest.mark.usefixtures("gate_environment")


def test_a_run_offers_only_what_it_can_perform(server, name):
    client = server.client(AGENT)
    run = start_run(client)
    assert "py_allow" not in [tool.name for tool in run.tools]
    assert run.call("py_allow", {"name": name})["code"] == "unknown_tool"
    assert "cannot perform it" in run.call(WAIT_TOOL, {"id": client.propose("py_allow", {"name": name}).id})["note"]


@pytest.mark.anyio
async def test_a_run_performs_an_edited_action_when_the_model_waits_again(server, name, pay, paid):
    run = await start_async_run(server.async_client(AGENT), functions=[gated(pay, action="py_ask")], wait=0)
    pending = await run.call("py_ask", {"name": name})
    assert server.proposal(pending["id"])["args"]["amount"] == "1.10"
    server.approve(server.edit(pending["id"], {"name": name, "amount": "2"}))
    done = await run.call(WAIT_TOOL, {"id": pending["id"]})
    assert done == await run.call(WAIT_TOOL, {"id": pending["id"]})
    assert (done["outcome"], done["result"]["amount"], paid) == ("done", "2", [Decimal(2)])


def test_a_run_refuses_a_function_that_it_would_call_wrongly(server, pay):
    checked = functools.wraps(gated(pay))(lambda: None)
    for function, reason in [(pay, "not gated"), (checked, "Move it below"), (Account.pay, "from an instance")]:
        with pytest.raises(TypeError, match=reason):
            start_run(server.client(AGENT), functions=[function])


def test_a_forgotten_omitted_value_does_not_use_up_the_approval(server, name):
    account, args = Account(), {"name": name, "id": "7"}
    run = start_run(server.client(AGENT), functions=[account.pay])
    with pytest.raises(TypeError, match="needs `session`"):
        run.call("py_allow", args)
    assert run.call("py_allow", args, omitted={"session": "mine"})["outcome"] == "done"
    assert account.paid == [(7, "mine")]
