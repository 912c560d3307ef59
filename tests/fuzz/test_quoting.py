"""In any template, any value ends up just where a plain word would."""

from contextlib import closing
import json
import sqlite3
import subprocess
from tempfile import TemporaryDirectory
from urllib.parse import parse_qsl, unquote, urlsplit
from xml.etree.ElementTree import fromstring

from hypothesis import assume, given, strategies as st

from custom_components.extended_openai_conversation.functions.templating.quoting import (
    Pieces,
    TemplateValue,
)
from custom_components.extended_openai_conversation.functions.types.bash import (
    quoting as shell,
)
from custom_components.extended_openai_conversation.functions.types.http import (
    quoting as http,
)
from custom_components.extended_openai_conversation.functions.types.sqlite import (
    quoting as sql,
)

from .common import examples, made_of

WORD = "@"
VALUES = made_of(
    *"'\"`\\$;&|<>(){}[]*?#~%=+ \t\n/é",
    *("$(echo ran)", "`echo ran`", "\nEOF\n", "--", "/*", "]]>", "%41", "&amp;"),
    most=5,
).map("v{}v".format)


def pieces(template, value):
    first, *rest = template.split(WORD)
    return Pieces(
        [first, *(one for text in rest for one in (TemplateValue(value, value), text))]
    )


def joined(*parts):
    return st.lists(st.one_of(parts), min_size=1, max_size=3).map("".join)


def command(word):
    return st.one_of(
        word.map("printf '<%s>' {}".format),
        word.map("x={}; printf '<%s>' \"$x\"".format),
        word.map("(printf '<%s>' {}) # it's @\n".format),
        word.map("case a in (a) printf '<%s>' {};; esac".format),
        word.map("case a in a) printf '<%s>' {};; esac".format),
        st.builds(
            "cat <<{}\n{}\nEOF\n".format,
            st.sampled_from(["EOF", "'EOF'", "-EOF", "\\EOF"]),
            made_of(*"@'\"a#", "\\$", "$((1+1))", most=4),
        ),
    )


def longer(word):
    return joined(
        word,
        command(word).map('"$( {})"'.format),
        word.map("${{unset:-{}}}".format),
        st.just("\"`printf %s @ '@'`\""),
        made_of(*"@a'", most=3).map('"${{unset:-{}}}"'.format),
    )


SHELL_WORDS = joined(
    st.sampled_from([WORD, WORD, "a", "a#", "\\'", '\\"', "\\\\", "$((1<<2))"]),
    made_of(*'@a"\\$ #)`', most=3).map("'{}'".format),
    made_of(*"@a' #)", '\\"', "\\\\", "\\$", most=3).map('"{}"'.format),
)


@st.composite
def shell_words(draw, depth=2):
    if depth and draw(st.booleans()):
        return draw(longer(shell_words(depth - 1)))
    return draw(SHELL_WORDS)


def run(text, variables):
    with TemporaryDirectory() as folder:
        done = subprocess.run(
            ["/bin/sh", "-c", text],
            env={"PATH": "/usr/bin:/bin", **variables},
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
    return None if done.stderr else done.stdout


@examples(60)
@given(command(shell_words()), VALUES)
def test_shell(template, value):
    assume(plain := run(template, {}))
    written = shell.to_shell(pieces(template, value))
    assert run(written.text, written.variables) == plain.replace(WORD, value)


SQL_TERMS = st.one_of(
    made_of(*'@a"[`\n', "''", "--", "/*", most=4).map("'{}'".format),
    made_of(*"@'\"*\n", most=3).map("/* {} */ 'c'".format),
    made_of(*"@'\"", "/*", most=3).map("-- {}\n'c'".format),
)


@examples(100)
@given(st.lists(SQL_TERMS, min_size=1, max_size=3), VALUES)
def test_sql(terms, value):
    template = f"SELECT {' || '.join(terms)}"
    with closing(sqlite3.connect(":memory:")) as database:
        [(plain,)] = database.execute(template)
        rows = database.execute(sql.to_sql(pieces(f"{template}, @", value))).fetchall()
    assert rows == [(plain.replace(WORD, value), value)]


@examples(60)
@given(made_of(*"@a:,}'", '\\"', "\\\\", ": }", most=4), VALUES)
def test_json(text, value):
    body = http.to_body(pieces(f'{{"a": "{text}", "b": [@]}}', value), "")
    plain = json.loads(f'"{text}"')
    assert json.loads(body) == {"a": plain.replace(WORD, value), "b": [value]}


@examples(40)
@given(made_of(*"@a]", most=3), VALUES)
def test_xml(text, value):
    template = f"<a b='{text}'>{text} <![CDATA[{text}]]></a>"
    root = fromstring(http.to_body(pieces(template, value), "text/xml"))
    filled = text.replace(WORD, value)
    assert root.text == f"{filled} {filled}"
    assert root.attrib == {"b": filled}


@examples(60)
@given(made_of(*"@a/", most=4), made_of(*"@a/?", most=3), VALUES)
def test_url(path, query, value):
    address = http.to_url(pieces(f"https://a.invalid/{path}?q=-{query}", value))
    url = urlsplit(address.text)
    assert (url.netloc, url.fragment) == ("a.invalid", "")
    assert [*map(unquote, url.path[1:].split("/"))] == [
        segment.replace(WORD, value) for segment in path.split("/")
    ]
    assert parse_qsl(url.query) == [("q", f"-{query}".replace(WORD, value))]
