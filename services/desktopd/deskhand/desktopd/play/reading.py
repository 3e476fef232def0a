"""The verb that takes an output from a field or a line."""

import re

from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.play.elements import text_of
from deskhand.desktopd.play.names import find_one, words_for
from deskhand.desktopd.play.signs import shown
from deskhand.desktopd.play.stage import NotYet, one_line, quoted
from deskhand.desktopd.play.verbs import Verb


class Read(Verb):
    proves_itself = True

    def validate(self) -> None:
        pieces = self.stage.play.pieces
        holes = [place for place, piece in enumerate(pieces) if piece.kind == "hole"]
        if len(holes) > 1 or not (holes or self.step.target):
            raise Failure("A read step needs a target, or a text with one place for its output.")
        self.pattern, self.sought = (
            None,
            "".join(each.text if each.kind != "hole" else "…" for each in pieces),
        )
        if holes:
            sides = (pieces[: holes[0]], pieces[holes[0] + 1 :])
            before, after = (_spaced("".join(piece.text for piece in side)) for side in sides)
            self.pattern = re.compile(f"{before or '^'}(\\S.*?){after or '$'}", re.MULTILINE)

    async def prepare(self) -> None:
        target = self.step.target
        if target and not target.role:
            await super().prepare()
        elif target:
            state = await (await find_one(await self.stage.page(), target)).element.state()
            if state.kind == "password":
                raise Failure(f"A password cannot be read, and {words_for(target)} holds one.")
            self._take(state.value)
        else:
            self._take(await text_of(await self.stage.page()))

    async def act(self) -> None:
        if self.aim:
            await self.take_keyboard()
            if not (text := await self.stage.ask("read_field", {"may_be_empty": False}, str)):
                raise Failure("Nothing could be selected there: it is empty, or no field.")
            self._take(text)

    async def check_alone(self) -> None:
        await self.prepare()
        await self.act()

    def _take(self, text: str) -> None:
        if self.pattern is None:
            self.read = text
            return
        found = self.pattern.findall("\n".join(filter(None, map(one_line, text.splitlines()))))
        if len(found) != 1:
            instead = (
                f"{len(found)} lines fit" if found else f"it says {shown(self.stage, one_line(text), 400)}"
            )
            raise NotYet(f"Looked in the page for one line like {quoted(self.sought)}, but {instead}.")
        self.read = found[0].strip()


def _spaced(text: str) -> str:
    """A pattern for it, in a text whose spaces are normalised and whose empty lines are gone."""
    return re.escape(re.sub(r"[^\S\n]+", " ", re.sub(r"\s*\n\s*", "\n", text)))
