"""Drafts a configuration from functions' signatures, type hints and docstrings."""

import inspect
import math
import re
import textwrap
from collections.abc import Callable, Iterable
from typing import Any

import docstring_parser
import yaml

from ._gate import gate_of
from ._schema import schema_of
from ._signature import Signature, name_of
from ._tool_result import AGAIN_TOOL, WAIT_TOOL

NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")
ID = re.compile(r"(?:([A-Za-z][A-Za-z0-9_]*)_)?id")
HEADING = """\
# A draft: read it before you serve it.
# The agent performs these actions itself, so it keeps their credentials, and each outcome is its own word.
# Every action is taken to be irreversible. Write `effect: read` for one that changes nothing, and drop its `recovery`.
"""


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        # PyYAML writes YAML 1.1, which leaves bare some text that 1.2 reads as a number, such as 1e3.
        is_quoted = re.match(r"[-+.0-9]", text) or "\n" in text
        return self.represent_scalar("tag:yaml.org,2002:str", text, style='"' if is_quoted else None)


_Dumper.add_representer(str, _Dumper.represent_text)


def _dump(value: object) -> str:
    options: dict[str, Any] = {"Dumper": _Dumper, "sort_keys": False, "default_flow_style": None, "width": math.inf}
    text: str = yaml.dump(value, allow_unicode=True, **options)
    # Whoever reads the draft must be able to see all that a model will read.
    return text if text.replace("\n", "").isprintable() else yaml.dump(value, **options)


def _target_of(action: str, schema: dict[str, Any]) -> tuple[str, str]:
    """Gives the target, and the pattern that puts it in scope."""
    for name in schema["required"]:
        found = ID.fullmatch(name)
        if found and schema["properties"][name].get("type") in ("string", "integer"):
            # The server would read a name under `file/` as a path.
            kind = "files" if found[1] == "file" else found[1] or action
            return f"{kind}/{{{{ args.{name} }}}}", f"{kind}/**"
    return action, action


def _draft_action(action: str, signature: Signature) -> tuple[str, str]:
    """Gives the action's text, and the pattern of its targets."""
    docstring = docstring_parser.parse(inspect.getdoc(signature.function) or "")
    described = {it.arg_name.lstrip("*"): " ".join(it.description.split()) for it in docstring.params if it.description}
    schema, dropped = schema_of(signature, described)
    target, scope = _target_of(action, schema)
    description = " ".join(f"{docstring.short_description or ''} {docstring.long_description or ''}".split())
    definition = {
        "description": description or action,
        "performed_by": "agent",
        "effect": "irreversible",
        "args": schema,
        "target": target,
        "recovery": {"owner": "reviewer", "instructions": "Check what the function did, and reverse it by hand."},
    }
    comments = [f"Left out, because the server cannot check it: {constraint}" for constraint in dropped]
    if target == action:
        comments.append("Name what a call touches in `target`. Until then, one unknown outcome holds back every call.")
    return "".join(f"# {comment}\n" for comment in comments) + _dump({action: definition}), scope


def draft(functions: Iterable[Callable[..., Any]], agent: str) -> str:
    """A whole configuration, with one agent, one reviewer and no rule that allows anything."""
    if not NAME.fullmatch(agent) or agent == "reviewer":
        raise ValueError(f"An agent cannot be named {agent!r}. Use letters, digits, _ and -, and not `reviewer`.")
    signatures: dict[str, Signature] = {}
    for function in functions:
        gate = gate_of(function)
        action = gate.action if gate else name_of(function)
        signature = gate.performer.signature if gate else Signature(function, ())
        advice = 'Give it another name with `@gated(action="name")`.'
        if not NAME.fullmatch(action) or action in (WAIT_TOOL, AGAIN_TOOL):
            raise ValueError(f"An action cannot be named {action!r}. {advice}")
        if signatures.setdefault(action, signature).function != signature.function:
            raise ValueError(f"A second function is named {action}. {advice}")
    drafts = [_draft_action(action, signature) for action, signature in signatures.items()]
    scopes = list(dict.fromkeys(scope for _, scope in drafts))
    top = {
        "version": 1,
        "agents": {agent: {"actions": list(signatures), "targets": scopes}},
        "people": {"reviewer": {"roles": ["approver", "operator"]}},
    }
    actions = textwrap.indent("\n".join(text for text, _ in drafts), "  ")
    return f"{HEADING}{_dump(top)}\nactions:\n{actions}\n# With no rule, one approver is asked.\npolicy:\n"
