"""`deskhand doctor`: what works, what does not, and how to fix it. It installs nothing."""

import asyncio
import os
from collections.abc import Callable
from functools import partial

import click
import psycopg

from deskhand.cli.blobs import check_blobs
from deskhand.cli.local import programs
from deskhand.cli.local.gateway import live_processes, why_not_ready
from deskhand.cli.local.ports import require_free
from deskhand.cli.local.postgres import account_for, cluster_dir, major_of
from deskhand.cli.local.record import Mode, StackFiles
from deskhand.cli.local.servers import configured_bus_problem, configured_database_problem
from deskhand.cli.local.stack import is_served_by_a_fleet, with_local_servers
from deskhand.cli.proxy_check import check_proxy
from deskhand.cli.python_tools import check_python_tools
from deskhand.desktopd import limits, office
from deskhand.desktopd.addresses import parse_allow
from deskhand.desktopd.lxc.requirements import container_problem, rootfs
from deskhand.desktopd.lxc.trial import try_container
from deskhand.desktopd.requirements import browser_problem, find_browser, missing_programs, sandbox_problem
from deskhand.events.values import MODEL_ROLES, Role
from deskhand.llm import prompts
from deskhand.llm.models import Model, configured_models
from deskhand.llm.trial import try_model
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings, load_settings
from deskhand.store import vault
from deskhand.store.database import open_database
from deskhand.tools.approvals import load_rules

_NO_DESKTOPS = "not needed, since DESKHAND_DESKTOPS is 0"


@click.command()
def doctor() -> None:
    """Check programs, sandbox, database, bus and models, and name each fix."""
    settings = with_local_servers(load_settings())
    # Each check says what it found, or raises SetupError.
    checks = {
        "programs": _programs,
        "browser": _browser,
        "sandbox": _sandbox,
        "limits": _limits,
        "containers": _containers,
        "data folder": _data_folder,
        "database": _database,
        "bus": _bus,
        "blobs": check_blobs,
        "server": _server,
        "proxy": check_proxy,
        "secrets": _secrets,
        "prompts": _prompts,
        "rules": _rules,
        "python tools": check_python_tools,
    }
    passed = [_report(name, check, settings) for name, check in checks.items()]
    with asyncio.Runner() as runner:  # One loop for all, since the SDKs' connections belong to it.
        passed += [_report("model", check, settings) for check in _model_checks(runner, settings)]
    if not all(passed):
        raise click.exceptions.Exit(2)


def _report(name: str, check: Callable[[Settings], str], settings: Settings) -> bool:
    try:
        found, passed = check(settings), True
    except SetupError as error:
        found, passed = str(error), False
    mark = click.style("ok  ", fg="green") if passed else click.style("FAIL", fg="red", bold=True)
    click.echo(f"{mark}  {name:<12} " + found.replace("\n", "\n" + " " * 19))
    return passed


def _fail_on(problem: str | None) -> None:
    if problem:
        raise SetupError(problem)


def _programs(settings: Settings) -> str:
    if not settings.desktops:
        return _NO_DESKTOPS
    _fail_on("\n".join(missing_programs()))
    if extras := " ".join(office.missing_packages()):
        return f"desktops start, but lack some office programs. Run `sudo apt-get install {extras}`."
    return "all that a desktop needs are installed"


def _browser(settings: Settings) -> str:
    if not settings.desktops:
        return _NO_DESKTOPS
    _fail_on(browser_problem(settings))
    return str(find_browser(settings))


def _sandbox(settings: Settings) -> str:
    parse_allow(settings.sandbox_allow)
    if not settings.desktops:
        return _NO_DESKTOPS
    _fail_on("Cannot be tried until the programs above are installed." if missing_programs() else None)
    _fail_on(sandbox_problem(settings))
    return "bubblewrap starts one"


def _limits(settings: Settings) -> str:
    return "\n".join(limits.describe(settings)) if settings.desktops else _NO_DESKTOPS


def _containers(settings: Settings) -> str:
    if not settings.desktops:
        return _NO_DESKTOPS
    if not settings.lxc_rootfs:
        return "off, so no task has root; DESKHAND_LXC_ROOTFS turns them on"
    _fail_on(container_problem(settings))
    lacking = "" if "browser" in asyncio.run(try_container(settings)) else ", which has no browser"
    return f"LXC starts one from {rootfs(settings)}{lacking}"


def _data_folder(settings: Settings) -> str:
    folder = settings.data_dir
    nearest = next(path for path in (folder, *folder.parents) if os.path.exists(path))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        raise SetupError(
            f"Cannot write to {nearest}. Set DESKHAND_DATA_DIR to a folder that you can write to."
        )
    return str(folder)


def _database(settings: Settings) -> str:
    _fail_on(configured_database_problem(settings))
    if settings.database_url:
        return "answers"
    cluster = cluster_dir(settings.data_dir)
    major = major_of(cluster)
    if folder := programs.find_postgres(major, account_for(cluster)):
        return f"will be started from {folder}"
    _fail_on(None if programs.can_fetch_postgres() else programs.how_to_get_postgres(major))
    return "will be fetched from conda-forge"


def _bus(settings: Settings) -> str:
    _fail_on(configured_bus_problem(settings))
    if settings.nats_url:
        return "answers, with JetStream"
    if program := programs.find_nats():
        return f"will be started from {program}"
    _fail_on(None if programs.can_fetch_nats() else programs.HOW_TO_GET_NATS)
    return "will be fetched with apt-get"


def _server(settings: Settings) -> str:
    record = StackFiles(settings.data_dir).running()
    if not (record or settings.url or is_served_by_a_fleet(settings)):
        require_free(settings.host, settings.port)
        return f"not running; port {settings.port} is free for `deskhand up`"
    if why := why_not_ready(settings, workers=not (record and record.mode is Mode.READING)):
        fix = f"Its logs are in {settings.data_dir / 'logs'}." if record else "Check it, and DESKHAND_URL."
        raise SetupError(f"{settings.server_url} is not ready: {why}. {fix}")
    if live_processes(settings) is None:
        raise SetupError(f"{settings.server_url} refuses our token. Set DESKHAND_TOKEN to that server's.")
    return f"ready at {settings.server_url}"


def _secrets(settings: Settings) -> str:
    async def count() -> int:
        async with open_database(settings.database_url, patient=False, settings=settings) as database:
            return await vault.check_key(database)

    if not settings.database_url or configured_database_problem(settings):
        return "not checked, since the database is not running"
    try:
        opened = asyncio.run(count())
    except psycopg.errors.UndefinedTable:
        opened = 0
    return f"the key opens all {opened}" if opened else "none, so no key is needed"


def _prompts(settings: Settings) -> str:
    replaced, known = prompts.overrides(settings), prompts.built_in()
    if unknown := [path.name for name, path in replaced.items() if name not in known]:
        raise SetupError(f"No prompt is named as {', '.join(unknown)} is. Use one of: {', '.join(known)}.")
    for role in MODEL_ROLES:
        prompts.system_prompt(settings, role, *replaced)
    return f"your own for {', '.join(replaced)}" if replaced else "the built-in ones"


def _rules(settings: Settings) -> str:
    count = len(load_rules(settings.rules_file))
    return f"{count} in {settings.rules_file}" if settings.rules_file else "none"


def _model_checks(runner: asyncio.Runner, settings: Settings) -> list[Callable[[Settings], str]]:
    """One for each distinct model, or one that says why the models cannot be told."""
    try:
        models = configured_models(settings)
    except SetupError:
        return [lambda settings: str(configured_models(settings))]
    roles: dict[str, list[Role]] = {}
    for role, model in models.items():
        roles.setdefault(model.name, []).append(role)
    chosen = [(models[Role.EXECUTOR if Role.EXECUTOR in its else its[0]], its) for its in roles.values()]
    return [partial(_model, runner, model, its) for model, its in chosen]


def _model(runner: asyncio.Runner, model: Model, roles: list[Role], settings: Settings) -> str:
    heading = f"{model.name} ({', '.join(roles)})"
    try:
        return f"{heading}: {runner.run(try_model(settings, model, roles))}"
    except SetupError as error:
        raise SetupError(f"{heading}: {error}") from None
