"""OpenDocument text and slides, and EPUB books."""

import pytest

from custom_components.extended_openai_conversation.documents.model import DocumentError

from .office import zipped
from .reading import extract, outline

pytestmark = pytest.mark.usefixtures("socket_enabled")

NAMESPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in {
        "d": "drawing",
        "g": "svg-compatible",
        "o": "office",
        "p": "presentation",
        "s": "style",
        "t": "table",
        "x": "text",
    }.items()
)
STYLES = """<o:styles><s:style s:name="Title"/>
<s:style s:name="Out"><s:text-properties s:text-line-through-style="solid"/></s:style>
<x:list-style s:name="L">
<x:list-level-style-number x:level="1" s:num-format="1" s:num-suffix="."/>
<x:list-level-style-number x:level="2" s:num-format="a" x:display-levels="2"/>
</x:list-style></o:styles><o:master-styles><s:master-page>
<s:footer><x:p>Mill Road 4</x:p></s:footer></s:master-page></o:master-styles>"""


def document(kind, body):
    return zipped(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "styles.xml": f"<o:document-styles {NAMESPACES}>{STYLES}</o:document-styles>",
            "content.xml": f"<o:document-content {NAMESPACES}><o:body><o:{kind}>{body}"
            f"</o:{kind}></o:body></o:document-content>",
        }
    )


def item(text, more=""):
    return f"<x:list-item><x:p>{text}</x:p>{more}</x:list-item>"


def cell(text, options=""):
    return f"<t:table-cell {options}><x:p>{text}</x:p></t:table-cell>"


def frame(text, top, options=""):
    box = f"<d:text-box><x:p>{text}</x:p></d:text-box>"
    return f'<d:frame g:y="{top}" {options}>{box}</d:frame>'


async def test_text():
    data = document(
        "text",
        "<x:tracked-changes><x:deletion><x:p>Gone</x:p></x:deletion></x:tracked-changes>"
        '<x:p x:style-name="Title">Lease</x:p><x:h x:outline-level="2">Rent</x:h>'
        '<x:p><x:span x:style-name="Out">720</x:span><x:s/>745'
        '<x:note x:note-class="footnote"><x:note-citation>1</x:note-citation>'
        f"<x:note-body><x:p>Cold</x:p></x:note-body></x:note>{frame('Box', '1cm')}</x:p>"
        f'<x:list x:style-name="L">{item("Keys", f"<x:list>{item('Door')}</x:list>")}'
        f'</x:list><x:list x:style-name="L" x:continue-numbering="true">{item("Pets")}'
        "</x:list><t:table><t:table-row>"
        f"{cell('Both', 't:number-columns-spanned="2"')}<t:covered-table-cell/>"
        f"{cell('C')}</t:table-row><t:table-row>"
        f"{cell('0', 't:number-columns-repeated="3"')}</t:table-row></t:table>",
    )
    assert (await extract(data, "a.odt"))[0] == [
        *("# Lease", "## Rent", "[struck out: 720] 745[footnote 1]", "Box"),
        *("1. Keys", "  1.a Door", "2. Pets", "| Both |  | C |", "| 0 | 0 | 0 |"),
        *("[footnote 1] Cold", "Footer: Mill Road 4"),
    ]
    assert (await outline(data, "a.odt")).title == "Lease"


async def test_slides():
    title = frame("Garden", "9cm", 'p:class="title"')
    data = document(
        "presentation",
        f"<d:page>{frame('Below', '2in')}{frame('Above', '3cm')}{title}"
        f"<p:notes>{frame('Smile', '0cm')}</p:notes></d:page><d:page/>",
    )
    assert (await extract(data, "a.odp"))[0] == [
        *("--- Slide 1 ---", "# Garden", "Above", "Below", "Notes:", "Smile"),
        "--- Slide 2 ---",
    ]


def book(encrypted):
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<c><rootfile full-path="in/book.opf"/></c>',
            "META-INF/encryption.xml": f'<e><CipherReference URI="in/{encrypted}"/></e>',
            "in/book.opf": "<p><metadata><title>Bread</title></metadata><manifest>"
            '<item id="a" href="a%201.xhtml"/><item id="b" href="b.xhtml"/></manifest>'
            '<spine><itemref idref="b"/><itemref idref="a"/></spine></p>',
            "in/a 1.xhtml": "<html><body><p>Knead<br/>Bake</p></body></html>",
            "in/b.xhtml": "<html><head><title/></head><body><h1>Rye</h1></body></html>",
        }
    )


async def test_a_book_in_the_order_of_reading():
    lines, _ = await extract(book("font.otf"), "a.epub")
    assert lines == ["Title: Bread", "# Rye", "Knead", "Bake"]


async def test_a_book_with_copy_protection():
    with pytest.raises(DocumentError, match="DRM"):
        await extract(book("b.xhtml"), "a.epub")
