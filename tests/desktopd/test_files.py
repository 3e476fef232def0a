import os

from deskhand.events.actions import CreateFile, InsertText, ReplaceText, ViewFile
from deskhand.events.desk import CHUNK_BYTES, Done, Fence, GetOutput, ListOutputs, PutFile, Release
from tests.desktopd.seat import Seat, machine_on, seat_on


async def test_the_editor_creates_changes_and_shows(seat):
    await seat.do(CreateFile("~/notes/a.txt", "one\r\ntwo\r\nthree"))
    await seat.do(ReplaceText("/home/user/notes/a.txt", "one\ntwo", "1\n2"))
    await seat.do(InsertText("notes/a.txt", 0, "zéro"))
    await seat.do(InsertText("notes/a.txt", 4, "four\n"))

    assert seat.read("notes/a.txt") == "zéro\r\n1\r\n2\r\nthree\r\nfour\r\n"
    assert (await seat.do(ViewFile("notes/a.txt", (4, -1)))).text == "     4\tthree\n     5\tfour"
    assert "notes/\nnotes/a.txt" in (await seat.do(ViewFile("~"))).text


async def test_the_editors_errors_name_their_cause(seat):
    await seat.bash("printf 'a\\na\\n' > two; mkfifo pipe; printf '\\0' > binary; truncate -s 1G huge")
    for action, says in [
        (ViewFile("missing"), "does not exist"),
        (ViewFile("two", (3, 4)), "has 2 lines"),
        (ViewFile("pipe"), "regular file"),
        (ViewFile("/dev/zero"), "regular file"),
        (ViewFile("binary"), "not UTF-8 text"),
        (ViewFile("huge"), "over 10,000,000 bytes"),
        (ViewFile("a\0"), "NUL"),
        (CreateFile("pipe", "x"), "regular file"),
        (CreateFile("/usr/new", "x"), "you can write below /home/user"),
        (ReplaceText("two", "a"), "more than once"),
        (ReplaceText("two", "b"), "is not in"),
        (InsertText("two", 3, "x"), "from 0 to 2"),
    ]:
        acted = await seat.act(action)

        assert (acted.outcome, says in acted.text) == ("failed", True), (action, acted.text)


async def test_a_file_goes_in_by_chunks_and_comes_out_after_a_fence_and_a_restart(tmp_path):
    data = os.urandom(CHUNK_BYTES + 5)
    async with seat_on(tmp_path) as seat:
        for offset, chunk in [(0, data + b"longer"), (0, data[:CHUNK_BYTES]), (CHUNK_BYTES, data[-5:])]:
            assert await seat.send(PutFile(seat.name, "inputs", "a b/é.bin", offset, chunk)) == Done()
        await seat.bash("cp -r inputs/* outputs")
        await seat.send(Fence(seat.name, 2))

    async with machine_on(tmp_path) as machine:
        listing = await machine.handle(ListOutputs(seat.name))
        chunks = [await machine.handle(GetOutput(seat.name, "a b/é.bin", at)) for at in (0, CHUNK_BYTES)]

    assert (listing.sizes, listing.left_out) == ({"a b/é.bin": len(data)}, ())
    assert b"".join(chunk.data for chunk in chunks) == data


async def test_what_cannot_be_a_result_is_named(seat):
    await seat.bash(
        "cd outputs; ln -s /etc link; mkfifo pipe; touch $'bad\\xff' locked; chmod 0 locked; "
        "truncate -s 2G huge; mkdir many; touch many/{1..1001}"
    )

    listing = await seat.send(ListOutputs(seat.name))

    assert len(listing.sizes) == 1000
    causes = ["not UTF-8", "larger than 1 GB", "a link", "cannot be read", "not a regular", "1,000 result"]
    assert all(cause in said for cause, said in zip(causes, listing.left_out, strict=True)), listing.left_out


async def test_no_link_or_name_leads_to_the_hosts_files(machine, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "private").write_text("the host's")
    mode = outside.stat().st_mode
    seat = await Seat(machine.handle, tmp_path).open()
    await seat.bash(f"rmdir inputs outputs; ln -s {outside} inputs; ln -s {outside} outputs")
    await seat.bash(f"mkdir -p shut/in; ln -s {outside} shut/in/link; chmod 0 shut/in shut")

    refusals = [
        await seat.send(PutFile(seat.name, "inputs", "private", 0, b"changed")),
        await seat.send(PutFile(seat.name, "inputs", "../../record.json", 0, b"changed")),
        await seat.send(GetOutput(seat.name, "private", 0)),
        await seat.send(GetOutput(seat.name, str(outside / "private"), 0)),
    ]
    assert [refusal.cause for refusal in refusals] == ["broken"] * 4
    assert (await seat.send(ListOutputs(seat.name))).sizes == {}
    assert (await seat.act(ViewFile("outputs/private"))).outcome == "failed"

    await seat.send(Release(seat.name))

    assert [path.name for path in (tmp_path / "desktopd").glob("*/*")] == []
    assert ((outside / "private").read_text(), outside.stat().st_mode) == ("the host's", mode)


async def test_what_surrounds_a_project_cannot_crowd_out_its_source(seat):
    await seat.bash(
        "cd outputs; mkdir -p a/b/c/d node_modules env target a/__pycache__ .git small/.git/objects/ab;"
        "touch {node_modules,env,target,a/__pycache__,.git}/{1..1001} env/pyvenv.cfg target/CACHEDIR.TAG;"
        "touch a/b/c/d/{main.py,run} small/.git/{HEAD,objects/ab/cd}; chmod +x a/b/c/d/run; ln -s a link"
    )

    listing = await seat.send(ListOutputs(seat.name))

    assert set(listing.sizes) == {
        "a/b/c/d/main.py",
        "a/b/c/d/run",
        "small/.git/HEAD",
        "small/.git/objects/ab/cd",
    }
    assert listing.executable == ("a/b/c/d/run",)
    named = [sentence.split()[0].removeprefix("~/outputs/") for sentence in listing.left_out]
    assert named == [".git", "env", "link", "node_modules", "target", "a/__pycache__"]
