"""What a command's own words can reach, with and without Landlock."""

from dataclasses import replace

import pytest

from custom_components.extended_openai_conversation.documents.worker import landlock
from custom_components.extended_openai_conversation.files import Root
from custom_components.extended_openai_conversation.runtime import async_get_runtime
from tests.common import Caller, write

from .test_bash import bash, run

needs_landlock = pytest.mark.skipif(not landlock.available(), reason="No Landlock")
SKILL = "skills/tea/SKILL.md"


@pytest.fixture(params=[pytest.param(True, marks=needs_landlock), False])
def kernel(request, monkeypatch):
    monkeypatch.setattr(landlock, "available", lambda: request.param)


@pytest.fixture
def sh(make_agent, workspace, config_dir):
    """Return a function that runs each of some commands once."""

    async def run_all(*commands, by=Caller.USER, before=None, **keys):
        specs = (bash(one, f"f{n}", **keys) for n, one in enumerate(commands))
        agent = await make_agent(*specs)
        write(workspace / "a.txt", "word open\n")
        write(workspace / "notes/b.txt", "word noted\n")
        write(workspace / "private/Biopsy.txt", "word hush\n")
        write(workspace / "notes/#recycle/private/Biopsy.txt", "word hush\n")
        write(workspace / "keys/deep/secrets.yaml", "word hush\n")
        write(config_dir / "secrets.yaml", "word hush\n")
        write(workspace / SKILL, "Boil")
        if before:
            before(agent)
        return [await run(agent, "word", f"f{n}", by) for n in range(len(commands))]

    return run_all


async def test_guest_learns_nothing_private(kernel, sh, outside):
    write(outside / "a", "word hush")
    results = await sh(
        *("grep -r {{ v }} .", "grep -r {{ v }}", "grep -rn {{ v }} . 2>&1 | cat"),
        *("grep -r {{ v }} . 2>/dev/stdout", "grep -r x . 2>$TMPDIR/e; cat $TMPDIR/e"),
        *("grep -r {{ v }} ..", "grep -R {{ v }} *", "cat private/*", "head */*"),
        *("find .", "find", "ls -R", "ls private", "ls *", "echo */*", "du -a"),
        *("tar cf - . | cat", "sh -c 'cat private/*'", "cat keys/deep/*"),
        *("cat {{ config_dir }}/secrets.yaml", f"cat {outside}/a"),
    )
    for result in results:
        assert "hush" not in str(result)
        assert "Biopsy" not in str(result)


async def test_skills_cannot_be_changed(kernel, sh, workspace):
    await sh(
        f"echo {{{{ v }}}} > {SKILL}",
        f"echo {{{{ v }}}} | tee -a {SKILL}",
        *(f"cp a.txt {SKILL}", f"sed -i s/Boil/x/ {SKILL}", f"rm {SKILL}"),
        *(f"sort -o {SKILL} a.txt", "mv skills old", "cd skills && touch new"),
        by=Caller.ADMIN,
    )
    assert [path.name for path in (workspace / "skills").rglob("*")] == [
        "tea",
        "SKILL.md",
    ]
    assert (workspace / SKILL).read_text() == "Boil"


async def test_skills_cannot_be_begun(kernel, make_agent, workspace):
    agent = await make_agent(bash("d=ski; mkdir ${d}lls"))
    assert "skills cannot" in (await run(agent, ""))["error"]
    assert not (workspace / "skills").exists()


async def test_everyday_commands_work(kernel, sh, workspace, config_dir):
    write(config_dir / "log.txt", "logged\n")
    outputs = {
        "ls": "a.txt\nkeys\nnotes\nprivate\nskills\n",
        "cp notes/b.txt . && mv b.txt b && echo a/b | cut -d / -f 2": "b\n",
        "cat *.txt | wc -l": "1\n",
        "cp a.txt c.txt && mv c.txt d.txt && rm d.txt && mkdir out": "",
        "awk '{print $2}' a.txt > new.csv 2>&1; cat new.csv": "open\n",
        f"awk 1 {SKILL} {config_dir}/log.txt": "Boil\nlogged\n",
        "echo {{ v }} > out/x && sed -i s/w/l/ out/x && cat out/x": "lord\n",
        'f=$(mktemp) && echo a > "$f" && cat "$f" && rm "$f"': "a\n",
    }
    assert await sh(*outputs) == [
        {"exit_code": 0, "stdout": output} for output in outputs.values()
    ]
    assert not (workspace / "1").exists()


@pytest.mark.parametrize("by", [Caller.USER, Caller.ADMIN])
async def test_added_folders(kernel, sh, hass, outside, by):
    scan = write(outside / "scans/a", "word scanned\n")
    vault = write(outside / "vault/a", "word vaulted\n")

    def add(_):
        files = async_get_runtime(hass).files
        scans = Root("scans", str(scan.parent))
        closed = replace(scans, name="vault", path=str(vault.parent), admin_only=True)
        files.roots = (files.workspace, scans, closed)

    results = await sh(
        *("awk 1 scans/a", "awk 1 vault/a", "grep -r {{ v }} ."),
        *("echo x > scans/a", "sed -i s/w/x/ scans/a", "rm vault/a"),
        by=by,
        before=add,
        cwd=str(outside),
    )
    assert results[0]["stdout"] == "word scanned\n"
    assert ("vaulted" in str(results)) == (by is Caller.ADMIN)
    assert (scan.read_text(), vault.read_text()) == ("word scanned\n", "word vaulted\n")


@needs_landlock
@pytest.mark.parametrize("by", [Caller.USER, Caller.ADMIN])
async def test_search_finds_what_the_caller_may_read(sh, by):
    [result] = await sh("grep -r {{ v }} . | sort", by=by)
    found = {line.partition(":")[0] for line in result["stdout"].splitlines()}
    private = {"./private/Biopsy.txt", "./notes/#recycle/private/Biopsy.txt"}
    assert found - private == {"./a.txt", "./notes/b.txt"}
    assert (private <= found) == (by is Caller.ADMIN)
    assert "out of reach" in result["note"]


@needs_landlock
async def test_paths_that_a_program_works_out(sh, workspace):
    def add(_):
        write(workspace / "run.sh", f"cat private/Biopsy.txt; echo x >> {SKILL}")

    results = await sh(
        "sh run.sh",
        "d=priv; cat ${d}ate/Biopsy.txt; ls ${d}ate",
        "d=priv; ln ${d}ate/Biopsy.txt keys/x; mv ${d}ate notes; cat keys/x",
        before=add,
    )
    for result in results:
        assert result["stdout"] == ""
        assert "Permission denied" in result["stderr"]
    assert (workspace / SKILL).read_text() == "Boil"
