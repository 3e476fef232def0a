"""schemathesis sends what the OpenAPI document allows and what it forbids. No answer is a 5xx."""

from collections import Counter
from contextlib import suppress
from unittest import SkipTest

import pytest
import requests

from tests.operating.gateway import TOKEN, running_gateway

# Without workers these rightly answer 503.
NEED_WORKERS = ("GET /readyz", "GET /api/v1/tools", "POST /api/v1/servers/{id}/check")
# Nothing here could start a server or reach one. All the same, none that is made up is ever stored.
EXAMPLES = 25
PINNED = {"command": "/bin/false", "url": "http://tools.invalid/mcp", "args": [], "env": {}, "cwd": "/"}


@pytest.mark.timeout(900)
@pytest.mark.thorough
def test_no_generated_request_makes_the_gateway_fail(tmp_path, database, nats_url, monkeypatch):
    monkeypatch.chdir(tmp_path)  # Hypothesis keeps a folder.
    with running_gateway(tmp_path, database, nats_url) as gateway:
        statuses, failures = Fuzzer(gateway, EXAMPLES).run()

    assert failures == {}
    assert min(statuses[2], statuses[4]) > 20 * EXAMPLES, statuses


class Fuzzer:
    def __init__(self, gateway, examples):
        import schemathesis  # Slow to load, and every process that collects tests would pay.

        self._gateway, self._examples = gateway, examples
        self._schema = schemathesis.openapi.from_dict(
            gateway.http.get(f"{gateway.url}/schema/openapi.json").json()
        )
        self._modes = list(schemathesis.GenerationMode)
        self._statuses, self._failures = Counter(), {}
        self._session = requests.Session()
        self._session.trust_env = False
        self._real = self._make_one_of_each()

    def run(self):
        operations = [each.ok() for each in self._schema.get_all_operations()]
        for operation in sorted(
            operations, key=lambda each: (each.method == "delete", "cancel" in each.path)
        ):
            if operation.label not in NEED_WORKERS:
                for mode in self._modes:
                    self._try(operation.as_strategy(mode))
        return self._statuses, self._failures

    def _make_one_of_each(self):
        """Made-up ids find nothing, and so would try little."""
        bodies = {
            "tasks": {"description": "Wait."},
            "workspaces": {"name": "real"},
            "bots": {"name": "real"},
            "schedules": {"name": "real", "description": "Wait.", "cron": "0 0 29 2 *"},
            "tokens": {"name": "real", "roles": {"default": "viewer"}},
            "servers": {"name": "real", "url": PINNED["url"]},
        }
        return {
            kind: self._gateway.http.post(f"/{kind}", json=body).json()["id"] for kind, body in bodies.items()
        }

    def _try(self, strategy):
        from hypothesis import HealthCheck, Phase, errors, given, seed, settings

        @seed(7)
        @settings(
            max_examples=self._examples,
            phases=[Phase.generate],
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        )
        @given(strategy)
        def send(case):
            self._send(case)
            kind = case.path.removeprefix("/api/v1/").partition("/")[0]
            if "{id}" in case.path and kind in self._real:
                case.path_parameters["id"] = self._real[kind]
                self._send(case)

        with suppress(errors.Unsatisfiable, SkipTest):  # There is nothing to get wrong in it.
            send()

    def _send(self, case):
        if "/servers" in case.path and isinstance(case.body, dict):
            case.body |= {
                name: value for name, value in PINNED.items() if isinstance(case.body.get(name), type(value))
            }
        request = case.as_transport_kwargs(base_url=self._gateway.url)
        request["headers"] = {**request["headers"], "Authorization": f"Bearer {TOKEN}"}
        try:
            with self._session.request(**request, stream=True, timeout=60, allow_redirects=False) as answer:
                self._statuses[answer.status_code // 100] += 1
                if answer.status_code >= 500:
                    self._failures[case.operation.label] = (answer.url, request.get("json"), answer.text)
        except (requests.exceptions.InvalidHeader, UnicodeError):
            pass  # It cannot be put in a request.
