import pytest

from tests.desktopd.seat import Seat, machine_on


@pytest.fixture
async def machine(tmp_path):
    async with machine_on(tmp_path) as machine:
        yield machine


@pytest.fixture
async def seat(machine, tmp_path):
    return await Seat(machine.handle, tmp_path).open()
