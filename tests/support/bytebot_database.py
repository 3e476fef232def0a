"""A database laid out as Bytebot's, and short ways to fill it."""

import base64
import io
import secrets
import uuid
from contextlib import contextmanager
from datetime import datetime, timedelta
from urllib.parse import urlsplit

import psycopg
from PIL import Image, ImageDraw
from psycopg import sql
from psycopg.types.json import Jsonb

from tests.support.servers import fresh_database

START = datetime.fromisoformat("2025-08-04 09:30:00.125")  # With no zone, as Bytebot keeps them.
MODEL = {"provider": "anthropic", "name": "claude-sonnet-4-20250514", "title": "Sonnet"}
ANSWER = "The total is **412.50**."

_COMMON = 'id text PRIMARY KEY, "createdAt" timestamp(3) NOT NULL, "updatedAt" timestamp(3) NOT NULL'
_TABLES = f"""
    CREATE TYPE standing AS ENUM
        ('PENDING', 'RUNNING', 'NEEDS_HELP', 'NEEDS_REVIEW', 'COMPLETED', 'CANCELLED', 'FAILED', 'ODD');
    CREATE TYPE urgency AS ENUM ('LOW', 'MEDIUM', 'HIGH', 'URGENT', 'ODD');
    CREATE TYPE party AS ENUM ('USER', 'ASSISTANT', 'ODD');
    CREATE TYPE timing AS ENUM ('IMMEDIATE', 'SCHEDULED');
    CREATE TABLE "Task" (
        {_COMMON}, description text NOT NULL, status standing NOT NULL, priority urgency DEFAULT 'MEDIUM',
        type timing DEFAULT 'IMMEDIATE', control party DEFAULT 'ASSISTANT', "createdBy" party DEFAULT 'USER',
        "scheduledFor" timestamp(3), "queuedAt" timestamp(3), "executedAt" timestamp(3),
        "completedAt" timestamp(3), error text, result jsonb, model jsonb NOT NULL
    );
    CREATE TABLE "Message" ({_COMMON}, "taskId" text, "summaryId" text, role party, content jsonb);
    CREATE TABLE "Summary" ({_COMMON}, "taskId" text, "parentId" text, content text);
    CREATE TABLE "File" ({_COMMON}, "taskId" text, name text, type text, size integer, data text);
"""


def encoded(data):
    return base64.b64encode(data).decode()


def screen(words="", format_="PNG"):
    picture, saved = Image.new("RGB", (640, 480), "steelblue"), io.BytesIO()
    ImageDraw.Draw(picture).text((40, 200), words, "white", font_size=60)
    picture.save(saved, format_)
    return saved.getvalue()


def text(words):
    return {"type": "text", "text": words}


def image(data, media_type="image/png"):
    return {"type": "image", "source": {"type": "base64", "media_type": media_type, "data": encoded(data)}}


def document(name, data):
    source = {"type": "base64", "media_type": "text/csv", "data": encoded(data)}
    return {"type": "document", "source": source, "name": name, "size": len(data)}


def call(call_id, tool, **given):
    return {"type": "tool_use", "id": call_id, "name": tool, "input": given}


def result(call_id, *content, **more):
    return {"type": "tool_result", "tool_use_id": call_id, "content": [*content]} | more


class Bytebot:
    """Each row is a second later than the one before."""

    def __init__(self, connection, url):
        self.sql, self.url, self.now = connection.execute, url, START

    def add(self, table, **row):
        row = {"id": str(uuid.uuid4()), "createdAt": self.now, "updatedAt": self.now} | row
        self.now += timedelta(seconds=1)
        names, places = map(sql.Identifier, row), [sql.Placeholder()] * len(row)
        statement = sql.SQL("INSERT INTO {} ({}) VALUES ({})")
        joined = sql.SQL(", ").join
        self.sql(statement.format(sql.Identifier(table), joined(names), joined(places)), [*row.values()])
        return row["id"]

    def task(self, description="Do it.", status="COMPLETED", **row):
        return self.add("Task", description=description, status=status, model=Jsonb(MODEL), **row)

    def message(self, task_id, role, *blocks, **row):
        return self.add("Message", **{"taskId": task_id, "role": role, "content": Jsonb([*blocks])} | row)

    def file(self, task_id, name, data):
        return self.add("File", taskId=task_id, name=name, type="text/plain", size=len(data), data=data)

    def whole_task(self, status="COMPLETED"):
        """With every kind of block, two summaries and a file."""
        task = self.task("Add up the <b>invoices</b>.", status, priority="HIGH")
        first, second = f"first-{task}", f"second-{task}"
        self.file(task, "März.csv", encoded(b"400\n12.50\n"))
        opening = "Add up the <b>invoices</b>. \n\nFile März.csv written to desktop."
        self.message(task, "USER", text(opening), summaryId=first)
        thought = {"type": "thinking", "thinking": "The portal comes first.", "signature": "c2ln"}
        sealed = {"type": "redacted_thinking", "data": "c2VhbGVk"}
        click = call("a", "computer_click_mouse", coordinates={"x": 10, "y": 20}, button="left", clickCount=2)
        self.message(
            task, "ASSISTANT", thought, sealed, text("I will open the portal."), click, summaryId=first
        )
        self.message(task, "USER", result("a", text("Clicked."), image(screen("Portal"))), summaryId=first)
        self.add("Summary", id=first, taskId=task, content="The portal is open.")
        press = call("p", "computer_click_mouse", coordinates={"x": 5, "y": 6}, button="right", clickCount=1)
        acted = {"type": "user_action", "content": [image(screen("Sign in")), press]}
        self.message(task, "USER", acted, summaryId=second)
        self.add("Summary", id=second, taskId=task, parentId=first, content="The person has signed in.")
        self.message(task, "USER", text("Leave out drafts."), image(screen("Draft", "JPEG"), "image/jpeg"))
        reads = [call(name, "computer_read_file", path=f"{name}.csv") for name in ("list", "gone")]
        self.message(task, "ASSISTANT", *reads)
        failure = result("gone", text("No such file."), is_error=True)
        self.message(task, "USER", result("list", document("list.csv", b"a,b\n")), failure)
        if status == "COMPLETED":
            self.message(
                task, "ASSISTANT", call("z", "set_task_status", status="completed", description=ANSWER)
            )
            self.message(task, "USER", result("z", text("Noted.")))
            self.sql('UPDATE "Task" SET "completedAt" = %s WHERE id = %s', [self.now, task])
        else:
            self.message(task, "ASSISTANT", call("y", "computer_type_text", text="pay now"))
        return task


@contextmanager
def bytebot_database(server, schema="public"):
    """Its `url` is as Prisma writes one, for a role that may only select."""
    role, password = f"reader_{secrets.token_hex(4)}", secrets.token_hex(8)
    with fresh_database(server) as fresh, psycopg.connect(fresh.owner_url, autocommit=True) as connection:
        connection.execute(f"CREATE SCHEMA IF NOT EXISTS {schema}; SET search_path = {schema}; {_TABLES}")
        connection.execute(
            f"CREATE ROLE {role} LOGIN PASSWORD '{password}'; GRANT USAGE ON SCHEMA {schema} TO {role};"
            f"GRANT SELECT ON ALL TABLES IN SCHEMA {schema} TO {role}"
        )
        parts = urlsplit(fresh.owner_url)
        place, query = parts.netloc.rpartition("@")[2], f"schema={schema}&connection_limit=5&{parts.query}"
        yield Bytebot(connection, f"postgresql://{role}:{password}@{place}{parts.path}?{query}")
