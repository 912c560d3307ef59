"""A fetched page reads as a browser shows it."""

import pytest

from custom_components.extended_openai_conversation.documents.model import DocumentError

from .reading import extract

pytestmark = pytest.mark.usefixtures("socket_enabled")


async def read(page, charset=None):
    data = page.encode() if isinstance(page, str) else page
    lines, _ = await extract(data, "", url="https://example.com/a/b", charset=charset)
    return lines


async def test_structure():
    assert await read(
        "<title>Bins</title><h2>Days</h2><p>Put <b>it</b>\n out<br>early"
        "<ol start=3><li>Paper<ul><li>Flat</ul><li>10<sup>3</sup> l</ol>"
        "<pre>a:\n  b</pre>"
    ) == [
        *("Title: Bins", "## Days", "Put it out", "early"),
        *("3. Paper", "  - Flat", "4. 10³ l", "a:", "  b"),
    ]


async def test_links_are_absolute():
    assert await read(
        '<p><a href="../c d?x=1&amp;y=2">Next</a>, <a href="#top">up</a>, '
        '<a href="javascript:go()">go</a>, <a href="http://[">odd</a></p>'
        '<a href="//example.org/"><h3>Card</h3></a>'
    ) == [
        "Next <https://example.com/c%20d?x=1&y=2>, up, go, odd",
        "### Card",
        "<https://example.org/>",
    ]
    assert await read('<base href="/z/"><a href=c>C</a>') == [
        "C <https://example.com/z/c>"
    ]


async def test_what_is_hidden_is_left_out():
    assert await read(
        "<style>.off, #no {display: none} .wide {display: none}"
        "@media (min-width: 9em) {.wide {display: block} .thin {display: none}}</style>"
        "<script>x</script><template>x</template><p hidden>x<p class='a off'>x"
        "<p id=no>x<p style='DISPLAY : none'>x<p class=wide>Wide<p class=thin>Thin"
        "<div style='max-height:0;overflow:hidden'>x</div>"
        "<div style='font-size:0'>x<p style='font-size:0.9em'>Column</div>"
    ) == ["Wide", "Thin", "Column"]


async def test_a_table_inside_layout_tables_keeps_its_rows():
    assert await read(
        "<table><tr><td>Menu<td><p>Your bill<table>"
        "<tr><th colspan=2>Item<th>Sum"
        "<tr><td rowspan=2>Gas<td>May<td><table><tr><td>41</table>"
        "<tr><td>June<td>38</table></table>"
    ) == [
        *("Menu", "Your bill", "| Item |  | Sum |"),
        *("| Gas | May | 41 |", "| Gas | June | 38 |"),
    ]


@pytest.mark.parametrize(
    ("meta", "charset"), [("koi8-r", None), ("utf-8", "koi8-r"), ("koi8-r", "nonsense")]
)
async def test_the_servers_charset_comes_first(meta, charset):
    assert await read(f"<meta charset={meta}>Да".encode("koi8-r"), charset) == ["Да"]


async def test_tags_that_are_never_closed():
    assert "".join(await read("<div>Line" * 3000)) == "Line" * 3000


async def test_a_page_of_scripts_is_empty():
    with pytest.raises(DocumentError, match="empty_document"):
        await read("<script>render()</script>")
