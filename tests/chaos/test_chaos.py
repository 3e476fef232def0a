"""`make chaos`, short."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.timeout(900)


def chaos(tmp_path, *options):
    argv, env = [sys.executable, "-m", "tests.chaos", *options], os.environ | {"TMPDIR": str(tmp_path)}
    return subprocess.run(argv, cwd=Path(__file__).parents[2], env=env, capture_output=True, text=True)


def broken_rules(done):
    assert done.returncode == 1, done.stdout + done.stderr
    return set(re.findall(r"^BROKEN: (.*),", done.stdout, re.MULTILINE))


def test_every_guarantee_holds_through_one_fault_of_each_kind(tmp_path):
    done = chaos(tmp_path, "--seed=1", "--tasks=25", "--faults=19")

    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"^25 tasks in .* [1-9]\d* completed, [1-9]\d* cancelled", done.stdout, re.MULTILINE)


@pytest.mark.thorough
def test_without_the_journal_a_killed_executor_repeats_an_effect_and_the_checker_says_so(tmp_path):
    done = chaos(
        tmp_path, "--seed=1", "--tasks=10", "--faults=1", "--only=kill -9 executor", "--without=journal"
    )

    assert broken_rules(done) == {"effect twice"}


@pytest.mark.thorough
def test_without_the_epoch_check_a_cancelled_task_acts_and_the_checker_says_so(tmp_path):
    done = chaos(tmp_path, "--seed=1", "--tasks=10", "--faults=1", "--only=provider error", "--without=epoch")

    assert broken_rules(done) == {"action after a stop"}
