"""The values of a run are checked before anything starts."""

import re

import pytest

from deskhand.events.script import Param, RoutineStep, Script
from deskhand.routines.starting import checked_values
from deskhand.routines.templates import Unfit

SCRIPT = Script(
    params=(Param("Full name", "Ada"), Param("count", default="1")),
    steps=(RoutineStep("run_python", text="print('{{Full name}}' * {{count|number}})"),),
)


def test_names_match_in_any_case_and_spacing_and_values_stay_as_given():
    assert checked_values(SCRIPT, {" FULL_name": " 007 "}) == {"Full name": " 007 ", "count": "1"}
    assert checked_values(SCRIPT, {"count": "2", "fullname": ""}) == {"Full name": "", "count": "2"}


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({}, "There is no value for Full name."),
        ({"Ful name": "a"}, "no parameter “Ful name”. Did you mean Full name?"),
        ({"zip": "a"}, "It has Full name, count."),
        ({"full name": "a", "Full-Name": "b"}, "Full name is given twice"),
        ({"Full name": "a" * 40_000}, "over 32,767 characters"),
        ({"Full name": "a\0"}, "holds a NUL"),
        ({"Full name": "a", "count": "1); exit("}, "The value of count must be a number"),
    ],
)
def test_a_value_that_cannot_be_used_is_named(given, said):
    with pytest.raises(Unfit, match=re.escape(said)):
        checked_values(SCRIPT, given)
