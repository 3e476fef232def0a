from collections.abc import Iterator, Mapping

from deskhand.client.transport import Transport, path_of
from deskhand.events.team.access_views import ChangeView, InvitationView, IssuedTokenView, TokenView


class Tokens:
    """`Client.tokens`. One is given by its name or its id. Roles are by a workspace's name or id, or "*"."""

    def __init__(self, api: Transport) -> None:
        self._api = api

    def create(self, name: str, roles: Mapping[str, str]) -> IssuedTokenView:
        """Its `token` cannot be had again."""
        return self._api.post("/tokens", IssuedTokenView, {"name": name, "roles": dict(roles)})

    def invite(self, name: str, roles: Mapping[str, str] | None = None) -> InvitationView:
        """A link for a new person, or without `roles` a fresh one for a known person."""
        return self._api.post("/invitations", InvitationView, {"name": name, "roles": dict(roles or {})})

    def list(self, *, workspace: str | None = None, revoked: bool = False) -> Iterator[TokenView]:
        return self._api.items("/tokens", TokenView, workspace=workspace, revoked=revoked)

    def get(self, token: str) -> TokenView:
        return self._api.get(path_of("tokens", token), TokenView)

    def change(self, token: str, roles: Mapping[str, str]) -> TokenView:
        """They replace its roles in all the workspaces that you administer."""
        return self._api.patch(path_of("tokens", token), TokenView, {"roles": dict(roles)})

    def revoke(self, token: str) -> None:
        self._api.delete(path_of("tokens", token))

    def changes(self, *, workspace: str | None = None) -> Iterator[ChangeView]:
        """Who changed what, outside tasks, newest first."""
        return self._api.items("/changes", ChangeView, workspace=workspace)
