"""MiniWoB++, served from where the Farama Foundation's `miniwob` package is installed."""

import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import partial
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

from deskhand.evals.case import Case, Evidence, Publish, World, Wrong
from deskhand.evals.web import NOT_FOUND, Request, Response, redirect, static
from deskhand.runtime.errors import SetupError

_REHEARSAL_S = 120.0
_OVER = Response(b"<title>Episode over</title><p>The episode is over.</p>")
_DESCRIPTION = """\
Open {url} in the browser. The page holds a small task, in its top left corner:

{instruction}

The yellow box shows the same instruction. Do it with the mouse and the keyboard, without reading the page's \
source or running scripts in it. There is one try and no time limit. Once the page says that the episode is \
over, nothing more can be done, and it does not say whether you were right."""


def cases(browser: Path | None) -> list[Case]:
    spec = find_spec("miniwob")  # Importing it would need Selenium and Gymnasium.
    if not (spec and spec.origin):
        raise SetupError(
            "MiniWoB++ is not installed. Only its pages are needed: "
            f"run `pip install --no-deps miniwob`, or `uv pip install --no-deps -p {sys.executable} miniwob`."
        )
    root = Path(spec.origin).parent / "html"
    return [
        Case(page.stem, "miniwob", "", partial(_prepare, root, page.stem, browser), has_site=True)
        for page in sorted(root.glob("miniwob/*.html"), key=lambda page: page.stem)
    ]


class Episode:
    """One page with one seed. Only the first reward counts, and after it the page is gone."""

    def __init__(self, root: Path, name: str, seed: int) -> None:
        self._root, self._page, self._seed = root, f"miniwob/{name}.html", seed
        self.instruction: str | None = None
        self.reward: float | None = None

    def __call__(self, request: Request) -> Response:
        if request.form is not None:
            return self._hear(request.form)
        if request.path == "":
            return redirect(self._page)
        if request.path != self._page:
            return NOT_FOUND if request.path.endswith(".html") else static(self._root, request.path)
        if self.reward is not None:
            return _OVER
        script = files(__package__).joinpath("miniwob.js").read_text().replace("SEED", str(self._seed))
        return Response(static(self._root, self._page).body + f"<script>{script}</script>".encode())

    def _hear(self, form: dict[str, str]) -> Response:
        self.instruction = self.instruction or form.get("instruction")
        if self.reward is None:
            with suppress(KeyError, ValueError):
                self.reward = float(form["reward"])
        return Response(b"")

    def check(self, given: str, _: Evidence) -> None:
        if self.instruction not in (None, given):
            raise SetupError(
                f"The seed does not fix this page: it asked {self.instruction!r}, not {given!r}."
            )
        if self.reward is None:
            raise Wrong("The episode was not finished." if self.instruction else "The page was never opened.")
        if not self.reward >= 1:
            raise Wrong(f"The page's raw reward was {self.reward:g}.")


def _prepare(root: Path, name: str, browser: Path | None, seed: int, publish: Publish) -> World:
    rehearsal, episode = Episode(root, name, seed), Episode(root, name, seed)
    _load(browser, publish(rehearsal))  # Only the page's own script can say what a seed asks for.
    if not rehearsal.instruction:
        raise SetupError(f"{browser} got no instruction from the page. Run `deskhand doctor`.")
    description = _DESCRIPTION.format(url=publish(episode), instruction=rehearsal.instruction)
    return World(description, partial(episode.check, rehearsal.instruction))


def _load(browser: Path | None, url: str) -> None:
    if browser is None:
        raise SetupError("MiniWoB++ needs Chromium on this machine. Run `deskhand doctor`.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        # Chromium's own sandbox refuses root. It loads the package's page, and can look up no name.
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--no-proxy-server", "--dump-dom"]
        flags += [
            "--disable-background-networking",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ]
        with suppress(subprocess.TimeoutExpired):
            argv = [str(browser), *flags, f"--user-data-dir={profile}", url]
            subprocess.run(argv, capture_output=True, timeout=_REHEARSAL_S, start_new_session=True)
