"""Choosing a model from the page: what is missing, trying a key or a server, and keeping it."""

import re
from typing import Annotated

from litestar import Controller, get, post
from msgspec import Meta, Struct

from deskhand.api.problems import invalid
from deskhand.api.ui import model_choice
from deskhand.api.ui.model_choice import Choice
from deskhand.api.ui.saving import why_not_saved
from deskhand.events.commands import Forbidden
from deskhand.events.team.records import EVERY
from deskhand.events.team.rights import Caller
from deskhand.events.values import MODEL_ROLES, Budget, Role
from deskhand.llm.keys import key_of, key_problem
from deskhand.llm.model_table import load_table
from deskhand.llm.models import describe, model_for
from deskhand.runtime.dotenv_file import save_to_dotenv
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings, load_settings
from deskhand.runtime.text import clean, shorten
from deskhand.worker.tasks import Tasks

Entered = Annotated[str, Meta(max_length=2000)]

_NOT_READY = "No model is set up yet. Ask an admin of all workspaces to choose one."
_NOT_YOURS = "Only an admin of all workspaces can choose the model."


class SetupView(Struct, frozen=True):
    ready: bool
    problem: str | None
    models: dict[str, str]
    known_models: list[str]
    budget: Budget
    can_save: bool
    why_not: str | None


class NewSetup(Struct, frozen=True, forbid_unknown_fields=True):
    anthropic_key: Entered | None = None
    base_url: Entered | None = None
    model: Entered | None = None
    key: Entered | None = None
    save: bool = False


class Finding(Struct, frozen=True):
    ok: bool
    text: str


class TrialView(Struct, frozen=True):
    ok: bool
    findings: list[Finding]


class ModelServer(Struct, frozen=True, forbid_unknown_fields=True):
    base_url: Entered
    key: Entered | None = None


class ServedModels(Struct, frozen=True):
    models: list[str]


class SetupRoutes(Controller):
    path = "/setup"

    @get()
    async def show_setup(self, tasks: Tasks, caller: Caller, settings: Settings) -> SetupView:
        budget = Budget(settings.budget_usd, settings.budget_turns, settings.budget_seconds)
        try:
            settings = load_settings()  # Afresh, as for a model call.
            problem, listed = key_problem(settings), [*load_table(settings)]
        except SetupError as error:
            problem, listed = str(error), []
        models = {str(role): model_for(role, settings) for role in MODEL_ROLES}
        usable = [name for name in dict.fromkeys([*models.values(), *listed]) if _has_key(name, settings)]
        if not caller.may("admin", EVERY):  # The reasons name the server's files and addresses.
            return SetupView(
                problem is None, problem and _NOT_READY, models, usable, budget, False, _NOT_YOURS
            )
        why_not = await why_not_saved(tasks.database, ["ANTHROPIC_API_KEY", "DESKHAND_MODEL"])
        return SetupView(problem is None, problem, models, usable, budget, why_not is None, why_not)

    @post(status_code=200)
    async def try_setup(self, tasks: Tasks, data: NewSetup) -> TrialView:
        from deskhand.llm.trial import try_model

        try:
            choice = _chosen(data, load_settings())
            if data.save and (why_not := await why_not_saved(tasks.database, choice.variables)):
                raise Forbidden(why_not)
            found = await try_model(choice.settings, choice.model, [Role.EXECUTOR])
            if data.save:
                save_to_dotenv(choice.variables)
        except SetupError as error:
            told = re.sub(
                r"Set a valid \w+", "Check the key", str(error)
            )  # Here it is a field, not a variable.
            return TrialView(False, [_finding(False, line) for line in told.splitlines()[:10]])
        return TrialView(True, [_finding(True, f"{choice.model.name} {found}")])

    @post("/models", status_code=200)
    async def list_served_models(self, data: ModelServer) -> ServedModels:
        return ServedModels(await model_choice.served_at(data.base_url, data.key))


def _chosen(new: NewSetup, settings: Settings) -> Choice:
    if new.anthropic_key is not None and new.base_url is None:
        return model_choice.anthropic(settings, new.anthropic_key)
    if new.anthropic_key is None and new.base_url is not None and new.model is not None:
        return model_choice.own_server(settings, new.base_url, new.model, new.key)
    raise invalid("body", "give either `anthropic_key`, or `base_url` and `model`.")


def _has_key(name: str, settings: Settings) -> bool:
    try:
        key_of(describe(name, settings), settings)
    except SetupError:
        return False
    return True


def _finding(ok: bool, text: str) -> Finding:
    return Finding(ok, clean(shorten(text, 1000)))
