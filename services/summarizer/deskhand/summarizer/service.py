from functools import partial

from deskhand.events.commands import WorkerCommand
from deskhand.events.owed import Duty
from deskhand.events.task import Conversation, Task
from deskhand.events.task_events import SummaryMade
from deskhand.events.values import Call, Role
from deskhand.llm import briefing
from deskhand.llm.ask import Question, ask
from deskhand.llm.prompts import system_prompt
from deskhand.llm.transcript import Block, load_blocks, text_block
from deskhand.runtime.settings import Settings, load_settings
from deskhand.runtime.text import shorten
from deskhand.store.blobs import Blobs
from deskhand.summarizer.memory import file_lessons, remember
from deskhand.worker.loop import Handler, serve_role
from deskhand.worker.tasks import Tasks

_BLOCK_CHARS = 4000


async def serve(settings: Settings) -> None:
    handlers: dict[Duty, Handler] = {
        Duty.SUMMARIZE: summarize,
        Duty.REMEMBER: remember,
        Duty.FILE: file_lessons,
    }
    await serve_role(Role.SUMMARIZER, handlers, settings)


async def summarize(tasks: Tasks, task: Task) -> WorkerCommand:
    assert task.conversation is not None, "Only a conversation can be full."
    settings, actions = load_settings(), briefing.untold_actions(task)
    room = briefing.room_of(task, Role.SUMMARIZER, settings)
    told = _fit(await _retell(tasks.blobs, task.conversation), room)
    prompt = briefing.joined(
        briefing.the_request(task),
        briefing.the_plan(task),
        briefing.the_summary(task),
        briefing.the_setbacks(task),
        briefing.section("the_conversation", briefing.quoted(told)),
        briefing.the_actions(actions, briefing.share(room // 8, len(actions), most=_BLOCK_CHARS)),
    )
    parents = tuple(summary.version for summary in task.summaries[-1:])
    question = Question(
        role=Role.SUMMARIZER,
        system=system_prompt(settings, "summarizer"),
        prompt=[text_block(prompt)],
        interpret=partial(SummaryMade, through=task.conversation.exchanges[-1].version, parents=parents),
    )
    return await ask(tasks, task, question)


async def _retell(blobs: Blobs, conversation: Conversation) -> list[str]:
    """As plain text: thinking is bound to the executor's own conversation, and pictures are the bulk."""
    lines = []
    for number, exchange in enumerate(conversation.exchanges):
        prompt = exchange.prompt if number else None  # The first holds the task and the last summary.
        for speaker, blob in (("To the agent", prompt), ("The agent", exchange.blocks)):
            blocks = await load_blocks(blobs, blob) if blob else []
            lines += [f"{speaker}: {told}" for block in blocks if (told := _tell(block))]
    return lines


def _fit(lines: list[str], room: int) -> str:
    """Long lines give way first, so that no stretch of the work goes missing."""
    limit = 2 * _BLOCK_CHARS
    while limit > 100 and sum(min(len(line), limit + 40) for line in lines) > room:
        limit = limit * 3 // 4
    return shorten("\n".join(shorten(line, limit) for line in lines), room)


def _tell(block: Block) -> str:
    match block["type"]:
        case "text" | "thinking" as kind:
            return shorten(block[kind], _BLOCK_CHARS)
        case "tool_use":
            return briefing.tell_call(Call(block["id"], block["name"], block["input"]), _BLOCK_CHARS)
        case "tool_result":
            return (
                f"[{'error' if block.get('is_error') else 'result'}] {' '.join(map(_tell, block['content']))}"
            )
        case _:
            return ""
