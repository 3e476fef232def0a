"""Routines and their versions as the API shows them."""

from collections.abc import Sequence

from deskhand.events.script import Param, RoutineStep, Script
from deskhand.events.team.routine_views import (
    ParamView,
    Part,
    RoutineStepView,
    RoutineView,
    ScriptView,
    VersionView,
)
from deskhand.events.team.routines import Routine, Version
from deskhand.routines.wording import check_of, goal_of, sign_in_words


def view_routine(routine: Routine) -> RoutineView:
    return RoutineView(
        id=routine.id,
        name=routine.name,
        workspace=routine.workspace,
        version=routine.latest,
        description=routine.description,
        params=_params(routine.params),
        key=routine.key or None,
        steps=routine.steps,
        verifies=routine.verifies,
        created_at=routine.created_at,
        created_by=routine.created_by,
        updated_at=routine.updated_at,
    )


def view_version(routine: Routine, version: Version) -> VersionView:
    return VersionView(
        number=version.number,
        origin=version.origin,
        note=version.note,
        task=version.task,
        created_at=version.created_at,
        created_by=version.created_by,
        routine=routine.id,
        script=view_script(version.script, version.remarks),
        secrets=version.secrets,
        files=tuple(file.name for file in version.files),
    )


def view_script(script: Script, remarks: Sequence[str]) -> ScriptView:
    parts: dict[Part, Sequence[RoutineStep]] = {
        "setup": script.setup,
        "between": script.between or (),
        "steps": script.steps,
    }
    return ScriptView(
        description=script.description,
        params=_params(script.params),
        key=script.key or None,
        computer=script.computer or None,
        verify=script.verify or None,
        outputs=tuple(dict.fromkeys(step.into for steps in parts.values() for step in steps if step.into)),
        steps=tuple(_step(part, step) for part, steps in parts.items() for step in steps),
        remarks=tuple(remarks),
    )


def _params(params: Sequence[Param]) -> tuple[ParamView, ...]:
    return tuple(ParamView(param.name, param.example, param.default) for param in params)


def _step(part: Part, step: RoutineStep) -> RoutineStepView:
    return RoutineStepView(
        part=part,
        do=step.do,
        goal=goal_of(step),
        guard=tuple(map(sign_in_words, step.guard)),
        check=check_of(step),
        commits=step.commits,
        optional=step.optional,
        approval=step.approval or None,
        note=step.note or None,
        picture=step.picture or (step.target and step.target.picture) or None,
    )
