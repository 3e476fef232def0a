"""Output schemas, and results read from a closing text."""

import pytest

from deskhand.tools.results import Unfit, read_result, schema_problem

TOTAL = {"type": "object", "properties": {"total": {"type": "number", "minimum": 0}}, "required": ["total"]}


@pytest.mark.parametrize(
    "text",
    [
        '{"total": 4}',
        'It is 4.\n\n```json\n{"total": 4}\n```',
        'I ran:\n```sh\nsum\n```\nand got\r\n```JSON\r\n{"total": 4}\r\n```\r\nThat is all.',
        'Here: ```json\n{"total": 4}```',
        'It is 4.\n{"total": 4}',
        '```json{"total": 4}```',
        '```json\n{"total": 4, "note": "write ```json {} ``` in the README"}\n```',
        '```json\n{"total": 4, "note": "use ``` for code"}\n```\nTo repeat it:\n```sh\nsum\n```',
    ],
)
def test_the_result_is_found_as_models_write_it(text):
    assert read_result(text, TOTAL)["total"] == 4


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("I could not find it.", "```json"),
        ('{"total": -1}', r"\$\.total"),
        ('{"sum": 1}', "total"),
        ('{"total": NaN}', "not finite"),
        ('{"total": 1e999}', "not finite"),
        ("[" * 100 + "]" * 100, "nested"),
        ("[" * 100_000, "No JSON"),
    ],
)
def test_a_result_that_does_not_fit_says_why(text, words):
    with pytest.raises(Unfit, match=words):
        read_result(text, TOTAL)


@pytest.mark.parametrize(
    ("schema", "words"),
    [
        ({"type": "integr"}, "not a JSON Schema"),
        ({"$schema": []}, "$schema"),
        ({"properties": {"a": {"$ref": "https://schemas.invalid/a"}}}, "Nothing is fetched"),
        ({"$ref": "#/$defs/missing"}, "leads nowhere"),
        ({"$ref": "#"}, "cannot be applied"),
        ({"pattern": "("}, "regex"),
        ({"properties": {"a": {"$dynamicRef": "#nowhere"}}}, "leads nowhere"),
        ({"required": ["a"], "properties": {"a": {"$ref": "#/required"}}}, "not a JSON Schema"),
    ],
)
def test_a_schema_that_cannot_be_applied_is_named(schema, words):
    assert words in schema_problem(schema)


@pytest.mark.parametrize("draft", [{}, {"$schema": "http://json-schema.org/draft-07/schema#"}])
def test_prices_are_multiples_of_a_cent(draft):
    prices = draft | {"multipleOf": 0.01, "items": {"$ref": "#"}}

    assert read_result("[19.99, 0.07, 3, 1e300]", prices)[0] == 19.99
    with pytest.raises(Unfit, match="multiple"):
        read_result("[19.995]", prices)


def test_a_recursive_schema_works():
    tree = {"type": "array", "items": {"$ref": "#"}}

    assert (schema_problem(tree), read_result("[[], [[]]]", tree)) == (None, [[], [[]]])


def test_a_schema_whose_references_multiply_is_refused():
    doubling = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(40)}

    assert "multiply" in schema_problem({"$ref": "#/$defs/d0", "$defs": doubling | {"d40": True}})
