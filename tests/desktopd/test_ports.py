from deskhand.events.actions import BrowserOpen
from tests.desktopd.seat import eventually


async def test_only_the_tasks_own_ports_are_listed_and_not_the_proxy_or_devtools(machine, seat):
    desktop = machine.computer(seat.name).running_desktop
    # The second shares its number with the proxy, which is what a connection would reach.
    await seat.bash("python3 -m http.server 8123 & python3 -u -m http.server -b 127.0.0.2 3128 >beside &")
    await eventually(lambda: "Serving" in seat.read("beside"))
    await eventually(desktop.ports, [8123])

    await seat.do(BrowserOpen("http://localhost:8123"))

    assert await seat.bash("cat /proc/net/tcp | grep -c ' 0A '") == "4"
    assert await desktop.ports() == [8123]
