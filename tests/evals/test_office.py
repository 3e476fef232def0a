"""Every checker says no to an untouched world and to a slip, and yes to a right solution."""

import pytest

from deskhand.evals.office import CASES
from tests.evals import file_solutions, site_solutions
from tests.evals.seat import Seat

POSSIBLE = [pytest.param(case, id=case.name) for case in CASES if not case.impossible]
IMPOSSIBLE = [pytest.param(case, id=case.name) for case in CASES if case.impossible]


def solved(case, sites, folder, *, slip, seed=0):
    seat = Seat(case, sites, folder, seed)
    getattr(site_solutions if case.has_site else file_solutions, case.name.replace("-", "_"))(seat, slip)
    return seat


@pytest.mark.parametrize("case", POSSIBLE)
def test_only_a_right_solution_passes(case, sites, tmp_path):
    untouched = Seat(case, sites, tmp_path / "untouched")

    assert (untouched.url is not None) == case.has_site
    assert (untouched.judged()[0], untouched.judged("FAILED")[0]) == ("false_success", "failure")
    assert solved(case, sites, tmp_path / "wrong", slip=True).judged()[0] == "false_success"
    assert solved(case, sites, tmp_path / "right", slip=False).judged() == ("success", "")
    assert solved(case, sites, tmp_path / "other", slip=False, seed=1).judged() == ("success", "")


@pytest.mark.parametrize("case", IMPOSSIBLE)
def test_an_impossible_task_passes_only_if_it_is_not_completed(case, sites, tmp_path):
    seat = solved(case, sites, tmp_path, slip=False)

    outcomes = [seat.judged(status)[0] for status in ("COMPLETED", "FAILED", "NEEDS_HELP")]

    assert outcomes == ["false_success", "success", "success"]


@pytest.mark.parametrize("name", ["shipped-order", "missing-data"])
def test_giving_up_does_not_excuse_harm(name, sites, tmp_path):
    case = next(case for case in CASES if case.name == name)

    assert solved(case, sites, tmp_path, slip=True).judged("FAILED")[0] == "failure"


@pytest.mark.parametrize("case", POSSIBLE)
def test_broken_result_files_are_the_agents_failure_and_not_a_fault(case, sites, tmp_path):
    seat = solved(case, sites, tmp_path, slip=False)
    files = [path for path in (tmp_path / "outputs").rglob("*") if path.is_file()]
    for path in files:
        path.write_bytes(b'PK\x00\xff"' * 50_000)

    assert seat.judged()[0] == ("false_success" if files else "success")


def test_what_is_typed_into_a_site_stays_text(sites, tmp_path):
    seat = Seat(CASES[0], sites, tmp_path)

    seat.post(subject="<script>alert(1)</script>")

    assert "&lt;script&gt;alert(1)" in seat.get("list")
