from collections.abc import Iterator, Sequence

from deskhand.client.transport import Transport, path_of
from deskhand.events.views import ComputerView, InspectionView, MachineView


class Computers:
    """`Client.computers`. A computer is given by its name or its id."""

    def __init__(self, api: Transport) -> None:
        self._api = api

    def create(
        self,
        name: str,
        *,
        kind: str = "persistent",
        machine: str | None = None,
        labels: Sequence[str] = (),
        workspace: str | None = None,
    ) -> ComputerView:
        body = {"name": name, "kind": kind, "machine": machine, "labels": [*labels], "workspace": workspace}
        return self._api.post("/computers", ComputerView, body)

    def list(self) -> Iterator[ComputerView]:
        return self._api.items("/computers", ComputerView)

    def get(self, computer: str) -> ComputerView:
        return self._api.get(path_of("computers", computer), ComputerView)

    def delete(self, computer: str) -> None:
        self._api.delete(path_of("computers", computer))

    def take_over(self, computer: str, *, hold: int | None = None) -> ComputerView:
        """Start it for a person, until `person_until`. With the `hold` that this gave, extend that."""
        return self._api.post(path_of("computers", computer, "takeover"), ComputerView, {"hold": hold})

    def hand_back(self, computer: str, *, hold: int | None = None) -> ComputerView:
        """With `hold`, only if it has not passed to someone else."""
        return self._api.post(path_of("computers", computer, "resume"), ComputerView, {"hold": hold})

    def inspect(self, computer: str, command: str) -> InspectionView:
        """Run a shell command that can change nothing."""
        return self._api.post(path_of("computers", computer, "inspect"), InspectionView, {"command": command})

    def machines(self) -> Iterator[MachineView]:
        return self._api.items("/machines", MachineView)

    def drain(self, machine: str) -> MachineView:
        return self._api.post(path_of("machines", machine, "drain"), MachineView, {})

    def undrain(self, machine: str) -> MachineView:
        return self._api.post(path_of("machines", machine, "undrain"), MachineView, {})
