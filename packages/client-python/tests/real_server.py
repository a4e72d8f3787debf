"""The built program as a server, and the people who decide on it."""

import functools
import json
import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx
import yaml

from countersign import AsyncCountersign, Countersign

TESTS = Path(__file__).parent
PROGRAM = TESTS.parents[2] / "dist" / "countersign.js"
PEOPLE = {"reviewer": {"roles": ["approver"]}, "editor": {"roles": ["approver", "operator"]}}


def _command(folder: Path, *args: str) -> dict[str, Any]:
    env = {name: value for name, value in os.environ.items() if not name.startswith("COUNTERSIGN_")}
    return {"args": [os.environ.get("NODE", "node"), str(PROGRAM), *args], "cwd": folder, "env": env, "text": True}


def run_program(folder: Path, *args: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(**_command(folder, *args), capture_output=True, timeout=120)


def _merge_configurations() -> dict[str, Any]:
    merged: dict[str, Any] = {"version": 1, "people": PEOPLE}
    for path in sorted(TESTS.rglob("countersign.yaml")):
        for section, part in yaml.safe_load(path.read_text()).items():
            if isinstance(part, list):
                merged[section] = merged.get(section, []) + part
            else:
                assert not merged.get(section, {}).keys() & part.keys(), f"{path} repeats a name under {section}"
                merged[section] = merged.get(section, {}) | part
    return merged


class Server:
    def __init__(self, folder: Path, url: str, http: httpx.Client) -> None:
        self.folder = folder
        self.url = url
        self._http = http
        self.token = functools.cache(self._create_token)

    @classmethod
    @contextmanager
    def started(cls, folder: Path) -> Iterator["Server"]:
        assert PROGRAM.exists(), "Run `pnpm build` first."
        (folder / "countersign.yaml").write_text(json.dumps(_merge_configurations()))
        (folder / "files").mkdir()
        log = folder / "server.log"
        with (
            log.open("w") as errors,
            subprocess.Popen(
                **_command(folder, "serve", "--port", "0"), stdout=subprocess.PIPE, stderr=errors
            ) as process,
        ):
            try:
                urls = (found[1] for line in process.stdout if (found := re.search(r"listening on (\S+)", line)))
                url = next(urls, None)
                assert url, log.read_text()
                with httpx.Client(base_url=url, trust_env=False, timeout=60) as http:
                    yield cls(folder, url, http)
            finally:
                process.terminate()

    def _create_token(self, name: str) -> str:
        made = run_program(self.folder, "token", "create", name)
        assert made.returncode == 0, made.stderr
        return made.stdout.strip()

    def client(self, agent: str, **options: Any) -> Countersign:
        return Countersign(url=self.url, token=self.token(agent), **options)

    def async_client(self, agent: str, **options: Any) -> AsyncCountersign:
        return AsyncCountersign(url=self.url, token=self.token(agent), **options)

    def ask(self, person: str, method: str, path: str, body: object = None) -> dict[str, Any]:
        reply = self._http.request(method, path, json=body, headers={"authorization": f"Bearer {self.token(person)}"})
        assert reply.is_success, reply.text
        return reply.json()

    def proposal(self, id: str) -> dict[str, Any]:
        """As staff see it."""
        return self.ask("reviewer", "GET", f"/v1/proposals/{id}")

    def approve(self, id: str) -> None:
        self.ask("reviewer", "POST", f"/v1/proposals/{id}/approve", {"digest": self.proposal(id)["digest"]})

    def reject(self, id: str, reason: str) -> None:
        self.ask("reviewer", "POST", f"/v1/proposals/{id}/reject", {"reason": reason})

    def edit(self, id: str, args: dict[str, Any]) -> str:
        """Gives the id of the revision, which still needs approval."""
        return self.ask("editor", "POST", f"/v1/proposals/{id}/revise?wait=30", {"args": args})["id"]
