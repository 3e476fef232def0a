"""Commands that carry a workspace's secrets to a machine, and answers that bring none back."""

from msgspec.structs import asdict, replace

from deskhand.bus import desks
from deskhand.events import actions, desk
from deskhand.runtime.prose import masked
from deskhand.store import vault
from deskhand.worker.tasks import Tasks

_TOO_OLD = "Nothing was typed: deskhand on this computer's machine is too old for secrets. Have it upgraded."


async def send_with_secrets(
    tasks: Tasks, workspace: str, machine: str, command: desk.Act | desk.Inspect | desk.Withdraw
) -> desk.Acted:
    """As `desks.send`. The answer is masked here too, for an older machine or a result from its journal."""
    values = await vault.values_in(tasks.database, workspace)
    if not isinstance(command, desk.Withdraw):
        command = replace(command, secrets=values)
    if isinstance(command, desk.Act) and _types_secret(command.action):
        command = desk.TypeSecret(**asdict(command))
    try:
        acted = await desks.send(tasks.bus, machine, command, desk.Acted)
    except desks.Refused as refused:
        if isinstance(command, desk.TypeSecret) and "'type_secret'" in str(refused):
            return desk.Acted("failed", _TOO_OLD, command.boot)
        raise
    mask = vault.mask_over(values)
    return replace(masked(acted, mask), output=acted.output and mask.data(acted.output))


def _types_secret(action: object) -> bool:
    return isinstance(action, actions.Type) and desk.PLACEHOLDER.search(action.text) is not None
