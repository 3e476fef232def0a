"""The programs that a desktop comes with, and those that an operator adds."""

import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from deskhand.desktopd import office
from deskhand.events.actions import Bash
from tests.desktopd.seat import eventually
from tests.sandboxes.back_ends import computer, needs_root
from tests.sandboxes.packages import build_deb

needs_office = pytest.mark.skipif(bool(office.missing_packages()), reason="Run `make setup`.")
SCRIPTS = ("ar", "bn", "el", "he", "hi", "ja", "ko", "ru", "ta", "th", "zh-cn", "und-zsye")


@needs_office
async def test_each_kind_of_file_opens_in_its_program(tmp_path):
    async with computer(tmp_path) as (_, seat):
        Image.new("RGB", (50, 50)).save(seat.home / "scan.pdf")
        await seat.bash("echo a,b >'-my list.csv'; head -c 99 /dev/zero >odd")

        await seat.bash("xdg-open '-my list.csv' && xdg-open scan.pdf && xdg-open inputs")

        async def programs():
            lines = await seat.bash("cat /proc/[0-9]*/cmdline 2>/dev/null | tr '\\0' ' '")
            opened = ("mousepad /home/user/-my list.csv", " /home/user/scan.pdf", "pcmanfm /home/user/inputs")
            return [each for each in opened if each not in lines]

        await eventually(programs, [])
        assert "no installed program opens odd" in (await seat.act(Bash("xdg-open odd"))).text
        assert "absent is no file" in (await seat.act(Bash("xdg-open absent"))).text


@needs_office
async def test_the_tools_of_office_work_run(tmp_path):
    sheet = "import openpyxl as x; w = x.Workbook(); w.active['A1'] = 7; w.save('t.xlsx')"
    async with computer(tmp_path) as (_, seat):
        Image.new("RGB", (50, 50)).save(seat.home / "scan.pdf")

        await seat.bash(f"python -c \"{sheet}; x.load_workbook('t.xlsx')\" && pdftotext scan.pdf")
        await seat.bash("git init -q && git add t.xlsx && git commit -qm First && setxkbmap de")
        assert await seat.bash("npm prefix --global") == "/home/user/.local"
        for script in SCRIPTS:
            assert await seat.bash(f"fc-list :lang={script} | grep -q Noto && echo drawn") == "drawn"


def test_missing_extras_are_named(tmp_path):
    (tmp_path / "usr/local/bin").mkdir(parents=True)
    (tmp_path / "usr/local/bin/npm").touch()

    assert set(office.PACKAGES) - set(office.missing_packages(tmp_path)) == {"npm"}


# On a private overlay of the system, so that the test installs nothing on this machine.
INSTALL_AND_LOOK = """
for folder in /opt /usr/bin /var/lib/dpkg; do
  mkdir -p "$1/up$folder" "$1/work$folder"
  mount -t overlay -o "lowerdir=$folder,upperdir=$1/up$folder,workdir=$1/work$folder" private $folder
done
dpkg --log=/dev/null --install "$1/acme-ledger.deb" >/dev/null
mkdir /opt/a-checkout
exec "$2" -c '
import asyncio, pathlib, sys
from tests.sandboxes.back_ends import computer

async def main():
    async with computer(pathlib.Path(sys.argv[1])) as (_, seat):
        print(await seat.bash("acme-ledger; ls /opt"))

asyncio.run(main())' "$1/data"
"""


@needs_root
def test_a_vendors_deb_runs_from_opt_and_the_rest_of_opt_stays_hidden(tmp_path):
    build_deb(tmp_path, "acme-ledger")
    command = ["unshare", "--mount", "sh", "-ec", INSTALL_AND_LOOK, "sh", tmp_path, sys.executable]

    seen = subprocess.check_output(command, text=True, cwd=Path(__file__).parents[2])

    assert "ledger opened\n" in seen
    assert "a-checkout" not in seen
