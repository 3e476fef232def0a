"""What this machine can give. Sandbox code is loaded only where it is used, since it needs Linux."""

from msgspec import Struct

from deskhand.runtime.settings import Settings


class Offer(Struct, frozen=True):
    problem: str | None = None
    has_root: bool = False
    has_screen: bool = False
    warnings: tuple[str, ...] = ()

    @property
    def is_whole(self) -> bool:
        return not (self.problem or self.warnings)


def examine(settings: Settings) -> Offer:
    """Blocks, since it really tries."""
    problem, has_root, has_screen, warnings = None, False, False, []
    if settings.desktops:
        from deskhand.desktopd.requirements import browser_problem, sandbox_problem
        from deskhand.desktopd.sandbox import offers_root

        problem, has_root = sandbox_problem(settings), offers_root(settings)
        warnings.append(browser_problem(settings))
    if settings.attach != "off":
        from deskhand.desktopd.attached.desktop import screen_problem

        warnings.append(screen_problem(settings))
        has_screen = warnings[-1] is None
    return Offer(problem, has_root, has_screen, tuple(filter(None, warnings)))


def labels(settings: Settings) -> tuple[str, ...]:
    return tuple(settings.labels.replace(",", " ").split())
