"""The `bash` type."""

import asyncio
import os
import shutil

import pytest

from custom_components.extended_openai_conversation.functions.types import (
    bash as bash_type,
)
from tests.common import STRING, Caller, function, tools, write

OUTSIDE = "Command blocked by safety guard"


def bash(command="{{ v }}", name="sh", **keys):
    body = {"type": "bash", "command": command, **keys}
    return function(name, body, {"v": STRING, "timeout": {"type": "number"}})


async def run(agent, value, name="sh", by=Caller.ADMIN, **more):
    return await agent.call(name, {"v": value, **more}, by=by)


async def test_result_and_environment(make_agent, workspace, monkeypatch):
    monkeypatch.setenv("SUPERVISOR_TOKEN", "secret")
    agent = await make_agent(bash())
    assert await run(agent, "pwd") == {"exit_code": 0, "stdout": f"{workspace}\n"}
    assert await run(agent, 'printf "$SUPERVISOR_TOKEN"; printf no >&2; exit 3') == {
        "exit_code": 3,
        "stdout": "",
        "stderr": "no",
    }


@pytest.mark.parametrize(
    ("command", "needs", "expected"),
    [
        ("head -n 100 {{ v }}", "head", "99\n"),
        ("tail -n 50 {{ v }}", "tail", "199\n"),
        ("file {{ v }} && xxd -l 100 {{ v }}", "file xxd", "ASCII text\n00000000:"),
        ("xxd {{ v }} | head -n 20", "xxd", "00000130:"),
    ],
)
async def test_documented(make_agent, workspace, command, needs, expected):
    if not all(map(shutil.which, needs.split())):
        pytest.skip(f"needs {needs}")
    agent = await make_agent(bash(command))
    write(workspace / "Bob's log.txt", "".join(f"{n}\n" for n in range(200)))
    assert expected in (await run(agent, "Bob's log.txt", by=Caller.NOBODY))["stdout"]


async def test_endless_output(make_agent):
    agent = await make_agent(bash())
    result = await run(agent, "yes")
    assert result["stdout"] == "y\n" * 5000 + "\n... (truncated, output too large)"


@pytest.mark.parametrize("cancel", [False, True])
async def test_process_group_ends(hass, make_agent, workspace, cancel):
    agent = await make_agent(bash())
    os.mkfifo(workspace / "pipe")
    arguments = {"v": "sleep 60 > pipe & wait", "timeout": 60 if cancel else 1}
    task = asyncio.create_task(agent.run("sh", arguments))
    # The pipe opens when the child has started, and ends when it is gone.
    with await hass.async_add_executor_job(open, workspace / "pipe") as pipe:
        if cancel:
            task.cancel()
            await asyncio.wait([task])
        else:
            assert await task == {"error": "Command timed out after 1 seconds"}
        async with asyncio.timeout(30):
            assert await hass.async_add_executor_job(pipe.read) == ""


async def test_timeout_has_a_ceiling(make_agent, monkeypatch):
    monkeypatch.setattr(bash_type, "_MAX_SECONDS", 0.1)
    agent = await make_agent(bash())
    assert "after 0.1 seconds" in (await run(agent, "sleep 60", timeout=1e9))["error"]
    assert "positive" in (await run(agent, "true", timeout=-1))["error"]


async def test_values_meet_the_guard(make_agent, workspace, outside):
    commands = {
        "cat {{ v }}": [
            *(
                "../secrets.yaml",
                "secrets.yaml",
                "private/a",
                "link",
                "-n",
                "../" * 1300,
            ),
            *(str(outside), "/home/user/a", f"file://{outside}", f"@{outside}"),
        ],
        "cat data/{{ v }}": ["../private/a", "../../x", "up"],
        "cat {{ v }}.yaml": ["secrets"],
        "cat {{ v }}*": ["secre"],
        "cd data && cat {{ v }}": ["up"],
        "grep --file={{ v }} a": ["link"],
        "f={{ v }}; cat $f": ["link"],
        "grep -r text {{ v }}": ["."],
        "ls -{{ v }}": ["R"],
        "printf x > {{ v }}": [str(outside / "b"), "skills/a/SKILL.md"],
    }
    agent = await make_agent(*(bash(c, f"f{n}") for n, c in enumerate(commands)))
    write(workspace / "private/a")
    write(workspace / "secrets.yaml")
    write(workspace / "data/a")
    (workspace / "link").symlink_to(write(outside / "a"))
    (workspace / "data/up").symlink_to(outside / "a")
    for number, values in enumerate(commands.values()):
        for value in values:
            result = await run(agent, value, f"f{number}", Caller.USER)
            assert "Command blocked" in result.get("error", ""), (number, value)
    assert (await run(agent, "private/a", "f0"))["stdout"] == "text"
    assert (await run(agent, "a", "f1", Caller.USER))["stdout"] == "text"


async def test_harmless_values(make_agent):
    agent = await make_agent(bash("printf %s {{ v }}"))
    for value in ("./y", "https://a.example/b/../c.pem?d=/e", "format", "a; reboot"):
        assert (await run(agent, value, by=Caller.USER))["stdout"] == value
    assert (await run(agent, "word " * 1500))["exit_code"] == 0


async def test_whole_command(make_agent, workspace, outside):
    agent = await make_agent(bash(), bash(name="free", restrict_to_workspace=False))
    write(workspace / "secrets.yaml")
    write(workspace / "y", "#a\nb\n")
    for command in (
        *("cd ..; ls", "cat sec'rets'.yaml", "cat *.yaml", "echo $(ls ..)"),
        *(f"ls {outside}", "sh -c 'ls ..'", "ls ~/..", 'ls "$HOME/.."', "cat<../x"),
    ):
        assert OUTSIDE in (await run(agent, command)).get("error", ""), command
    for command in (
        *("cat ./y", "echo format https://a.example/b", "ls -la 2>/dev/null"),
        *("sed '/^#/d' y", "/bin/ls ~", "cat <<EOF\n/etc\nEOF"),
    ):
        assert (await run(agent, command)).get("exit_code") == 0, command
    assert (await run(agent, f"ls {outside}", "free"))["exit_code"] == 0
    assert "security policy" in (await run(agent, "rm -fr missing", "free"))["error"]


async def test_who_may_write_code(make_agent):
    code = ["true; {{ v }}", "sh -c 'echo {{ v }}'", "A=b env {{ v }}", "echo {{v}}|sh"]
    agent = await make_agent(
        bash(),
        bash(name="open", admin_only=False),
        *(bash(command, f"f{number}") for number, command in enumerate(code)),
    )
    assert "sh" not in tools(await agent.request(by=Caller.USER))
    assert (await run(agent, "true", "open", Caller.USER))["exit_code"] == 0
    for number in range(len(code)):
        result = await run(agent, "true", f"f{number}", Caller.USER)
        assert "administrator" in result["error"]
        assert (await run(agent, "true", f"f{number}"))["exit_code"] == 0


async def test_allow_patterns_and_cwd(make_agent, outside, config_dir):
    agent = await make_agent(
        bash(allow_patterns=["^echo "]),
        bash("cat {{ v }}", "there", cwd=str(outside)),
        bash("pwd", "anywhere", cwd="{{ v }}"),
        bash("cat {{ config_dir }}/log.txt", "log"),
    )
    write(outside / "a")
    write(config_dir / "log.txt")
    assert (await run(agent, "echo A"))["stdout"] == "A\n"
    assert await run(agent, "ls") == {"error": "Command blocked: not in allowlist"}
    assert (await run(agent, "a", "there"))["stdout"] == "text"
    assert (await run(agent, "", "log"))["stdout"] == "text"
    assert OUTSIDE in (await run(agent, "..", "anywhere"))["error"]
    assert await run(agent, "no", "anywhere") == {"error": "Folder not found: no"}
