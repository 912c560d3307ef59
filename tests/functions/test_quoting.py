"""Values stay data, whatever they hold and wherever the template puts them."""

import random
import shutil
import sqlite3

import pytest

from custom_components.extended_openai_conversation.functions.types.bash import process
from tests.common import STRING, Caller, function

BITS = [
    *"'\"`\\$;&|<>(){}[]*?!#~%= \t\n-/.aé😀",
    *("$(touch ran)", "`touch ran`", "; touch ran", "\nEOF\n", "${HOME}", "{{ 1 }}"),
    *("''", "--", "/*", "*/", "' OR '1'='1"),
]
# A command, and its output with @ for the value
SHELL_CASES = [
    ("printf '<%s>' {{ v }}", "<@>"),
    ("printf '<%s>' '{{ v }}' \"{{ v }}\"", "<@><@>"),
    (
        "printf '<%s>' a{{ v }}b 'a\"{{ v }}\\' \"it's {{ v }}\"",
        "<a@b><a\"@\\><it's @>",
    ),
    ("printf '<%s>' \"$(printf '%s.' {{ v }} '{{ v }}')\"", "<@.@.>"),
    ("x=`printf '%s.' {{ v }}`; printf %s \"$x\"", "@."),
    ('printf \'<%s>\' "${unset:-{{ v }}}" ${{ v }} "\\{{ v }}"', "<@><$@><\\@>"),
    ("# it's {{ v }}\nprintf %s $((1 << 2)){{ v }} # {{ v }}", "4@"),
    ('cat <<EOF\nit\'s "{{ v }}" $((1+1))\nEOF\nprintf %s {{ v }}', 'it\'s "@" 2\n@'),
    ("cat <<'EOF' | cat\n$x `y` \\{{ v }}\nEOF", "$x `y` \\@\n"),
    ("cat <<-EOF\n\t{{ v }}\n\tEOF", "@\n"),
    ("f() { printf %s {{ v }}; }; case a in a) f;; esac", "@"),
    ("printf %s \"${unset:-'{{ v }}'}\"", "'@'"),
    ("printf %s \"$(case a in a) printf '<%s>' '{{ v }}';; esac){{ v }}\"", "<@>@"),
    ("{% set c %} printf %s {{ v }}. {% endset %}{{ c | trim }}", "@."),
    ('{{ "printf %s \'" ~ v ~ "\'" }}', "@"),
    ("{{ 'printf %s X' | replace('X', v) }}", "@"),
    ("{{ 'printf %%s %s' % v }}", "@"),
    ("{{ 'printf %%s %s.%d' | format(v, 3) }}", "@.3"),
    ("{{ \"printf %s '{}'{x}\".format(v, x=v) }}", "@@"),
    ("printf %s {{ '{0!s}'.format(v) }}{{ '%(x)s' % {'x': v} }}{{ 7 % 4 }}", "@@3"),
    ("printf '<%s>' {{ [v, v] | join(' ') }}", "<@><@>"),
    ("{% macro m(x) %}'{{ x }}'{% endmacro %}printf %s {{ m(v) }}", "@"),
]
SQL_CASES = [
    ("SELECT {{ v }} AS x", "@"),
    ("SELECT 'it''s {{ v }}''' AS x", "it's @'"),
    ("SELECT '' || \"{{ v }}\" AS x", "@"),
    ("SELECT /* {{ v }} ' */ '{{ v }}' AS x -- {{ v }}", "@"),
    ("SELECT '{{ v | replace(\"'\", \"''\") }}' AS x", "@"),
    ("SELECT '{{ v }}' AS x WHERE x IN {{ [v, 'b'] }}", "@"),
    ("SELECT '{{ v }}' AS x WHERE x IN ('{{ ['b', v] | join(\"','\") }}')", "@"),
    ("SELECT json_extract('{{ {'k': v} | to_json }}', '$.k') AS x", "@"),
]


def texts(seed, count):
    chance = random.Random(seed)
    for _ in range(count):
        yield "".join(chance.choices(BITS, k=chance.randint(0, 8)))


@pytest.mark.parametrize("shell", ["dash", "bash", "busybox"])
async def test_shell(make_agent, workspace, tmp_path, monkeypatch, shell):
    if not (program := shutil.which(shell)):
        pytest.skip(f"{shell} is not installed")
    (tmp_path / "sh").symlink_to(program)
    monkeypatch.setattr(process, "SHELL", str(tmp_path / "sh"))
    body = {"type": "bash", "restrict_to_workspace": False}
    agent = await make_agent(
        *(
            function(f"f{number}", body | {"command": command}, {"v": STRING})
            for number, (command, _) in enumerate(SHELL_CASES)
        )
    )
    for number, (command, output) in enumerate(SHELL_CASES):
        for value in texts(number, 15):
            assert await agent.run(f"f{number}", {"v": value}, by=Caller.NOBODY) == {
                "exit_code": 0,
                "stdout": output.replace("@", value),
            }, (command, value)
    assert not (workspace / "ran").exists()


async def test_sql(make_agent, config_dir):
    sqlite3.connect(config_dir / "home-assistant_v2.db").close()
    body = {"type": "sqlite", "single": True}
    agent = await make_agent(
        *(
            function(f"f{number}", body | {"query": query}, {"v": STRING})
            for number, (query, _) in enumerate(SQL_CASES)
        )
    )
    for number, (query, output) in enumerate(SQL_CASES):
        for value in texts(number, 30):
            assert await agent.run(f"f{number}", {"v": value}, by=Caller.NOBODY) == {
                "x": output.replace("@", value)
            }, (query, value)


async def test_argument_named_like_a_function_is_still_the_models(make_agent):
    body = {"type": "bash", "command": "ls {{ area_id.strip() }}"}
    agent = await make_agent(function("f", body, {"area_id": STRING}))
    assert "option" in (await agent.run("f", {"area_id": "-a"}))["error"]


async def test_arithmetic_takes_only_numbers(make_agent):
    body = {"type": "bash", "command": "echo $(( ({{ v }} + 1) * 2 ))"}
    agent = await make_agent(function("f", body, {"v": STRING}))
    assert (await agent.run("f", {"v": "-3"}))["stdout"] == "-4\n"
    assert "whole number" in (await agent.run("f", {"v": "x=1"}))["error"]
