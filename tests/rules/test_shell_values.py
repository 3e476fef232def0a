"""A value stays text wherever a command puts it. Real bash and real programs are the judges."""

import csv
import json
import random
import shutil
import subprocess
import sys
from urllib.parse import parse_qs

import pytest

from deskhand.routines.shell import fill_command
from deskhand.routines.shell_programs import filters_in_script
from deskhand.routines.templates import SPOT, Hole, Unfit, fill, literal, parts_of, template_of

PIECES = [
    *"'\"\\$`!#%&*;<>|(){}[]~,/=@ \t\n-+.?^",
    *(
        "$(touch hit)",
        "`touch hit`",
        "'; touch hit; '",
        '"; touch hit; "',
        "\nEOF\ntouch hit\n",
        "a[$(touch hit)]",
    ),
    *("%s", "\\n", "${HOME}", "{{v}}", "é東", "Ann", "007", "DESKHAND_END"),
]
PYTHON = f"{sys.executable} -S"


def hostile(count, seed=0):
    chance = random.Random(seed)
    mixed = ("".join(chance.choices(PIECES, k=chance.randint(1, 6))) for _ in range(count))
    return ["Ann Lee", "".join(PIECES), *mixed]


def printed(commands, folder):
    """What each prints, from one shell."""
    script = "".join(f"(\n{each}\n) </dev/null; printf '\\0'\n" for each in commands)
    ran = subprocess.run(
        ["bash"], input=script.encode(), cwd=folder, capture_output=True, timeout=60, check=True
    )
    assert (ran.stderr, (folder / "hit").exists()) == (b"", False)
    return ran.stdout.decode().split("\0")[:-1]


# Each prints the value between < and >.
ANY_VALUE = [
    "printf '<%s>' {{v}}",
    'printf %s "<{{v}}>"',
    "printf %s '<{{v}}>'",
    "printf %s $'\\x3c{{v}}>'",
    "# it's {{v}}\nprintf %s \\<{{v}}\\> # isn't \"",
    "printf %s \"$(printf %s '<{{v}}>')\"",
    'printf %s "$(case a in a) printf %s "<{{v}}>";; esac)"',
    "printf %s \"`printf %s '<{{v}}>'`\"",
    'printf %s "<${unset:-{{v}}}>"',
    "printf %s $((1 << 2)) >/dev/null; printf %s '<{{v}}>'",
    "cat <<EOF\n<{{v}}>\nEOF",
    "cat <<'EOF' | tail -n +2\nit's $HOME `a` \\\n<{{v}}>\nEOF",
    "cat <<A >/dev/null; cat <<-\\B\nit's\nA\n\t<{{v}}>\n\tB",
    "cat <<< '<{{v}}>'",
    "printf '<{{v}}>'",
    "echo -e '<{{v}}>'",
    'v={{v}}; printf %s "<$v>"',
    "bash -c 'printf %s \"<{{v}}>\"'",
    "timeout 9 sh -c \"printf %s '<{{v}}>'\"",
    "eval printf %s \"'<{{v}}>'\"",
    "bash <<'EOF'\nsh -c \"printf '<%s>' {{v}}\"\nEOF",
    "echo 'printf \"<%s>\" {{v}}' | sh",
    "awk -v n={{v}} 'BEGIN { printf \"<%s>\", n }'",
]
BY_A_PROGRAM = [
    f"{PYTHON} -c \"print('<{{{{v}}}}>')\"",
    f"{PYTHON} - <<'EOF'\n# it's\nprint(f\"<{{{{v}}}}>\")\nEOF",
    f'{PYTHON} -c \'import sys; print("<" + sys.argv[1] + ">")\' {{{{v}}}}',
    f"{PYTHON} <<EOF\nimport sqlite3\n"
    "print(*sqlite3.connect('').execute(\"select '<{{v}}>' from (select 1) x\").fetchone())\nEOF",
    "node -e 'console.log(`<{{v}}>`)'",
]


@pytest.mark.parametrize("template", [*ANY_VALUE, *BY_A_PROGRAM])
def test_any_value_arrives_as_it_is(template, tmp_path):
    if not shutil.which(template.split()[0]) and template.startswith("node"):
        pytest.skip("Node is not installed.")
    values = hostile(25 if template in ANY_VALUE else 2)
    said = printed([fill_command(template, {"v": value}) for value in values], tmp_path)
    assert [each.removesuffix("\n") for each in said] == [f"<{value}>" for value in values]


@pytest.mark.parametrize(
    ("template", "read"),
    [
        ('echo \'{"a": "{{v}}"}\'', lambda said: json.loads(said)["a"]),
        ('curl -s -d \'{"a": "{{v}}"}\'', lambda said: json.loads(said)["a"]),
        ('curl -sd "b=1&a={{v}}"', lambda said: parse_qs(said)["a"][0]),
        ('curl -s "localhost/?b=1&a={{v}}"', lambda said: parse_qs(said)["a"][0]),
        ('echo "1,{{v}},2" >a.csv; cat a.csv', lambda said: next(csv.reader(said.splitlines(True)))[1]),
        ("printf '1,\"%s\"\\n' {{v}} | tee a.csv", lambda said: next(csv.reader(said.splitlines(True)))[1]),
        ("cat >a.json <<'E'\n[\"{{v}}\"]\nE\ncat a.json", lambda said: json.loads(said)[0]),
    ],
)
def test_a_value_is_one_field_of_a_body_or_a_file(template, read, tmp_path):
    last_argument, values = 'curl() { printf %s "${@: -1}"; }\n', hostile(25)
    said = printed([last_argument + fill_command(template, {"v": value}) for value in values], tmp_path)
    assert list(map(read, said)) == values


@pytest.mark.parametrize(
    "template",
    [
        "echo '<x>' | sed 's/x/{{v}}/'",
        "echo '<x>' | sed -E -e \"s/x/{{v}}/g\"",
        "printf '<%s>\\n' {{v}} other | grep \"^<{{v}}>$\"",
        "printf '<%s>\\n' {{v}} other | grep -E \"<{{v}}>\"",
        "printf '<%s>\\n' {{v}} other | sed -n '/<{{v}}>/p'",
    ],
)
def test_a_value_is_no_pattern(template, tmp_path):
    values = [each.replace("\n", "") or "-" for each in hostile(25)]
    said = printed([fill_command(template, {"v": value}) for value in values], tmp_path)
    assert said == [f"<{value}>\n" for value in values]


@pytest.mark.parametrize(
    "template",
    [
        "echo $(( {{v}} + 1 ))",
        "(( {{v}} > 1 ))",
        "[[ 1 -eq 1 && {{v}} -gt 1 ]]",
        "n={{v}}; echo $((n))",
        'n="{{v}}"; eval "echo $n"',
        "echo ${PATH:{{v}}}",
        "a[{{v}}]=1",
        "read {{v}}",
        "{{v}} a",
        "python3 -c 'print({{v}})'",
        "python3 -c 'import os; os.system(\"echo {{v}}\")'",
        "sqlite3 a.db 'select {{v}}'",
        "perl -e 'print \"{{v}}\"'",
        "awk '/{{v}}/' a",
        "sed {{v}}d a",
        "sed 's/a/{{v}}/e' a",
        "echo a >outputs/{{v}}.txt",
    ],
)
def test_where_no_spelling_is_safe_a_value_is_refused_by_name(template):
    assert "=12\n" in fill_command(template, {"v": "12"})
    with pytest.raises(Unfit, match="The value of v "):
        fill_command(template, {"v": "a[$(touch /hit)]"})


def test_sql_gets_its_quotes_doubled_and_a_named_filter_is_obeyed():
    value = {"v": "O'Neil"}
    assert "O'\"'\"''\"'\"'Neil" in fill_command("sqlite3 a.db \"select '{{v}}'\"", value)
    assert "=1+1\n" in fill_command("echo $(( {{v|raw}} ))", {"v": "1+1"})
    assert "=a%%20b\n" in fill_command("printf {{ v | url }}", {"v": "a b"})


def test_a_sign_just_before_a_value_keeps_its_meaning(tmp_path):
    commands = [fill_command(each, {"v": "5"}) for each in ('echo "${{v}}" ${{v}}', 'echo "a\\{{v}}"')]
    assert printed(commands, tmp_path) == ["$5 $5\n", "a\\5\n"]


@pytest.mark.parametrize("line", ["printf '<%s>' @", "printf %s '<@>'", 'printf %s "<@>"', "printf '<@>'"])
def test_a_value_typed_into_a_terminal_is_quoted_in_place(line, tmp_path):
    (chain,) = filters_in_script(line.replace("@", SPOT))
    template = line.replace("@", f"{{{{v|typed|{chain}}}}}")
    values = [each.replace("\n", "").replace("\t", "") for each in hostile(25)]
    lines = [f"set -o history -H\n{fill(template, {'v': value})}" for value in values]
    assert printed(lines, tmp_path) == [f"<{value}>" for value in values]
    with pytest.raises(Unfit, match="no tab or line break"):
        fill(template, {"v": "a\nb"})


def test_any_text_can_stand_beside_holes_and_any_command_can_be_read():
    for text in hostile(400, seed=1):
        assert fill(literal(text), {}) == text
        parts = [text, Hole("v", "url|shell"), text]
        assert fill(template_of(parts), {"v": "a"}) == f"{text}'a'{text}"
        assert Hole("v", "url|shell") in parts_of(template_of(parts))
        assert "=12\n" in fill_command(template_of([text, Hole("v", "raw"), text]), {"v": "12"}).replace(
            "'", ""
        )
