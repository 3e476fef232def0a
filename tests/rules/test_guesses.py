"""Guessing the token is slow, and does not slow whoever holds a long one."""

import asyncio

import pytest

from deskhand.api.credentials import Credentials


@pytest.mark.parametrize(("token", "is_prompt"), [("t" * 48, True), ("short", False)])
async def test_wrong_tokens_wait_in_line(token, is_prompt):
    credentials = Credentials(None, token)
    guesses = [asyncio.create_task(credentials.holder_of(str(number))) for number in range(200)]
    right = asyncio.create_task(credentials.holder_of(token))

    assert await guesses[21] is None

    assert (guesses[-1].done(), right.done()) == (False, is_prompt)
    for each in (*guesses, right):
        each.cancel()
