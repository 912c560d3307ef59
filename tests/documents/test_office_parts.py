"""The rarer parts of Word and PowerPoint files."""

import pytest

from .office import BASE, docx, drawn, frame, para, pptx, run, shape, xml
from .reading import lines_of_fixture, refusal  # noqa: F401

MATH = f'xmlns:m="{BASE}/officeDocument/2006/math"'
CHOICES = '<w:listEntry w:val="Gas"/><w:listEntry w:val="Oil"/>'


def drawing(content):
    return f"<w:r><w:drawing>{content}</w:drawing></w:r>"


def points(*values):
    """Return a chart's values. None is one that is not stored."""
    return "".join(
        f'<c:pt idx="{index}"><c:v>{value}</c:v></c:pt>'
        for index, value in enumerate(values)
        if value is not None
    )


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        ("<w:tab/>", "\t"),
        ('<w:sym w:font="Wingdings" w:char="F0FE"/>', "☑"),
        ('<w:sym w:font="Wingdings" w:char="?"/>', "[symbol]"),
        (f"<m:oMath {MATH}><m:r><m:t>x+1</m:t></m:r></m:oMath>", "x+1"),
        (
            f'<w:ffData><w:ddList><w:result w:val="1"/>{CHOICES}</w:ddList></w:ffData>',
            "Oil",
        ),
    ],
    ids=["tab", "symbol", "broken symbol", "formula", "drop-down list"],
)
async def test_what_is_not_stored_as_text(lines_of, content, shown):
    body = para(f"{run('(')}<w:r>{content}</w:r>{run(')')}")
    assert await lines_of("a.docx", docx(body)) == [f"({shown})"]


async def test_text_hidden_by_its_style(lines_of):
    styles = xml(
        "w:styles", '<w:style w:styleId="H"><w:rPr><w:vanish/></w:rPr></w:style>'
    )
    body = para(run("Shown") + run("secret", '<w:rStyle w:val="H"/>'))
    assert await lines_of("a.docx", docx(body, styles=styles)) == ["Shown"]


async def test_word_art_and_charts_in_a_document(lines_of):
    chart = xml(
        "c:chartSpace",
        "<c:chart><c:plotArea><c:barChart><c:ser><c:cat>"
        f"<c:lvl>{points('Nov', 'Dec', 'Jan')}</c:lvl>"
        f"<c:lvl>{points(2025, None, 2026)}</c:lvl>"
        f"</c:cat><c:val>{points(7, 8, 9)}</c:val></c:ser></c:barChart>"
        "<c:valAx><c:title><c:v>kWh</c:v></c:title></c:valAx></c:plotArea></c:chart>",
    )
    body = para(drawing('<a:group><a:textpath string="DRAFT"/></a:group>')) + para(
        drawing('<a:graphicData><c:chart r:id="chart"/></a:graphicData>')
    )
    lines = await lines_of("a.docx", docx(body, chart=chart))
    assert lines[0] == "DRAFT"
    assert "Axes: kWh" in lines
    assert lines[-3:] == ["| 2025 Nov | 7 |", "| 2025 Dec | 8 |", "| 2026 Jan | 9 |"]


async def test_waterfall_chart(lines_of):
    chart = xml(
        "c:chartSpace",
        "<c:chartData><c:data>"
        f"<c:strDim><c:lvl>{points('Pay', 'Rent')}</c:lvl></c:strDim>"
        f"<c:numDim><c:lvl>{points(3000, -950)}</c:lvl></c:numDim>"
        "</c:data></c:chartData>",
    )
    lines = await lines_of(
        "a.pptx", pptx(frame('<c:chart r:id="chart"/>'), chart=chart)
    )
    assert {"| Pay | 3000 |", "| Rent | -950 |"} <= set(lines)


async def test_numbered_lines_on_a_slide(lines_of):
    numbered = '<a:p><a:pPr><a:buAutoNum type="alphaLcPeriod" startAt="2"/></a:pPr>'
    items = (drawn("Drain") + drawn(" ") + drawn("Rinse")).replace("<a:p>", numbered)
    deck = pptx(shape("-").replace(drawn("-"), items))
    assert (await lines_of("a.pptx", deck))[-2:] == ["b. Drain", "c. Rinse"]


async def test_groups_pictures_and_alternatives_on_a_slide(lines_of):
    deck = pptx(
        f"<p:grpSp><p:nvGrpSpPr><p:cNvPr/></p:nvGrpSpPr>{shape('Grouped')}</p:grpSp>"
        '<p:pic><p:nvPicPr><p:cNvPr descr="A boiler"/></p:nvPicPr></p:pic>'
        f"<mc:AlternateContent><mc:Choice>{shape('New', 5)}</mc:Choice>"
        f"<mc:Fallback>{shape('Old', 5)}</mc:Fallback></mc:AlternateContent>"
        + shape("Hidden", 6).replace("<p:cNvPr/>", '<p:cNvPr hidden="1"/>')
    )
    lines = await lines_of("a.pptx", deck)
    assert lines[-3:] == ["Grouped", "[Image: A boiler]", "New"]


async def test_placeholders_stand_where_their_layout_puts_them(lines_of):
    def placeholder(index, top, content="", *, placed):
        element = shape(content, top, role="x").replace('type="x"', f'idx="{index}"')
        return element if placed else element.replace("a:off", "a:ext")

    layout = xml(
        "p:sldLayout", placeholder(1, 9, placed=True) + placeholder(2, 1, placed=True)
    )
    deck = pptx(
        placeholder(1, 0, "Below", placed=False)
        + placeholder(2, 0, "Above", placed=False),
        slideLayout=layout,
    )
    assert (await lines_of("a.pptx", deck))[-2:] == ["- Above", "- Below"]
