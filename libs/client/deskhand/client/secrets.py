from collections.abc import Iterator, Sequence

from deskhand.client.transport import Transport, path_of
from deskhand.events.team.secrets import SecretView


class Secrets:
    """`Client.secrets`. A workspace is given by its name or id, or as "*" for those that all share."""

    def __init__(self, api: Transport) -> None:
        self._api = api

    def set(
        self,
        name: str,
        value: str | None = None,
        *,
        description: str | None = None,
        workspace: str | None = None,
        sites: Sequence[str] | None = None,
    ) -> SecretView:
        """None leaves a part as it is. The value can never be read again."""
        hosts = sites if sites is None else [sites] if isinstance(sites, str) else [*sites]
        body = {"value": value, "description": description, "workspace": workspace, "sites": hosts}
        return self._api.send("PUT", path_of("secrets", name), SecretView, body)

    def list(self, *, workspace: str | None = None) -> Iterator[SecretView]:
        return self._api.items("/secrets", SecretView, workspace=workspace)

    def delete(self, name: str, *, workspace: str | None = None) -> None:
        self._api.delete(path_of("secrets", name), workspace=workspace)
