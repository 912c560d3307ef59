"""Word and PowerPoint files read as the programs show them."""

import pytest

from .office import docx, drawn, frame, para, pptx, run, shape, slide, xml
from .reading import lines_of_fixture, refusal  # noqa: F401


async def test_tracked_changes_and_hidden_text(lines_of):
    body = para(
        run("Rent is ")
        + f"<w:del>{run('800')}</w:del><w:ins>{run('950')}</w:ins>"
        + f"<w:moveFrom>{run('moved')}</w:moveFrom>"
        + run("secret", "<w:vanish/>")
        + run(" for 60 m", '<w:vanish w:val="0"/>')
        + run("2", '<w:vertAlign w:val="superscript"/>')
    )
    assert await lines_of("a.docx", docx(body)) == ["Rent is 950 for 60 m²"]


async def test_clauses_have_the_numbers_that_word_shows(lines_of):
    levels = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/><w:numFmt w:val="{style}"/>'
        f'<w:lvlText w:val="{pattern}"/></w:lvl>'
        for n, (style, pattern) in enumerate(
            [("upperRoman", "§ %1"), ("lowerLetter", "%1.%2)")]
        )
    )
    numbering = xml(
        "w:numbering",
        f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
        '<w:num w:numId="2"><w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0">'
        '<w:startOverride w:val="9"/></w:lvlOverride></w:num>',
    )
    styles = xml(
        "w:styles",
        '<w:style w:styleId="Kop1"><w:name w:val="heading 1"/><w:pPr><w:numPr>'
        '<w:numId w:val="1"/></w:numPr></w:pPr></w:style>',
    )
    head = '<w:pStyle w:val="Kop1"/>'
    item = '<w:numPr><w:ilvl w:val="{}"/><w:numId w:val="{}"/></w:numPr>'.format
    body = para("Rent", head) + para("Due", item(1, 1)) + para("Aside")
    body += para("Late", item(1, 1)) + para("Pets", head) + para("Cats", item(1, 1))
    body += para("Annex", item(0, 2))
    assert await lines_of("a.docx", docx(body, numbering=numbering, styles=styles)) == [
        "# § I Rent",
        "  I.a) Due",
        "Aside",
        "  I.b) Late",
        "# § II Pets",
        "  II.a) Cats",
        "§ IX Annex",
    ]


async def test_merged_cells_keep_their_columns(lines_of):
    def cell(text, options=""):
        return f"<w:tc><w:tcPr>{options}</w:tcPr>{para(text)}</w:tc>"

    rows = [
        cell("Tariff", '<w:gridSpan w:val="2"/>') + cell("Price"),
        cell("Eco", '<w:vMerge w:val="restart"/>') + cell("Day") + cell("31"),
        cell("", "<w:vMerge/>") + f"<w:sdt>{cell('Night')}</w:sdt>" + cell("19"),
        "<w:trPr><w:del/></w:trPr>" + cell("Old") + cell("Day") + cell("40"),
        '<w:trPr><w:gridBefore w:val="2"/></w:trPr>' + cell("50"),
    ]
    body = f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in rows)}</w:tbl>"
    assert await lines_of("a.docx", docx(body)) == [
        "| Tariff |  | Price |",
        "| Eco | Day | 31 |",
        "| Eco | Night | 19 |",
        "|  |  | 50 |",
    ]


async def test_text_outside_the_body(lines_of):
    box = f"<w:pict><w:txbxContent>{para('Boxed')}</w:txbxContent></w:pict>"
    body = para(
        f'<w:hyperlink r:id="hyperlink">{run("Terms")}</w:hyperlink>'
        '<w:r><w:footnoteReference w:id="7"/><w:commentReference w:id="0"/>'
        f"<mc:AlternateContent><mc:Choice>{box}</mc:Choice>"
        f"<mc:Fallback>{box}</mc:Fallback></mc:AlternateContent>"
        "<w:fldChar><w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData>"
        "</w:fldChar></w:r>"
    )
    note = '<w:footnote w:id="{}">{}</w:footnote>'.format
    comment = f'<w:comment w:id="0" w:author="Tenant">{para("Why?")}</w:comment>'
    file = docx(
        body + '<w:altChunk r:id="aFChunk"/>',
        hyperlink="https://example.com/terms",
        header1=xml("w:hdr", para("Lease")),
        header2=xml("w:hdr", para("Lease")),
        footer=xml("w:ftr", para("Draft")),
        footnotes=xml("w:footnotes", note(6, para("Cut")) + note(7, para("Of 2024"))),
        comments=xml("w:comments", comment),
        aFChunk="<html><p>Imported</p></html>",
    )
    assert await lines_of("a.docx", file) == [
        "Header: Lease",
        "Terms <https://example.com/terms>[footnote 1][comment 1]☒",
        "Boxed",
        "Imported",
        "[footnote 1] Of 2024",
        "[comment 1] Tenant: Why?",
        "Footer: Draft",
    ]


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.docx", lambda: docx(para("")), "Empty file"),
        ("a.docx", lambda: docx("", image="<svg/>"), "only pictures"),
        ("a.docx", lambda: docx("<w:p>"), "Damaged file"),
        ("a.docx", lambda: docx("<w:p/>" * 17_000_000), "more than 100 MB"),
        ("a.docx", lambda: docx("<w:sdt>" * 5000 + "</w:sdt>" * 5000), "too deeply"),
        ("a.pptx", pptx, "Empty file"),
    ],
)
async def test_the_cause_of_a_refusal_is_named(lines_of, name, make, cause):
    assert cause in await refusal(lines_of(name, make()))


async def test_slides_are_read_in_the_order_that_they_are_seen(lines_of):
    first = shape("Right", 5, 9) + shape("Left", 5.2) + shape("Top", 2)
    first += shape("Plan", 9, role="title") + shape("1", role="sldNum")
    columns = "".join(
        shape(name, 2, left, "body") + shape(text, 4, left, "obj")
        for name, text, left in [("Pro", "Cheap", 1), ("Con", "Loud", 9)]
    )
    file = pptx(
        first,
        "",
        columns,
        notesSlide=slide(shape("Smile", role="body") + shape("1", role="sldNum")),
        comments=xml("p:cmLst", "<p:cm><p:text>Shorter</p:text></p:cm>"),
    )
    assert await lines_of("a.pptx", file) == [
        *("--- Slide 1 ---", "# Plan", "Top", "Left", "Right"),
        *("Notes:", "Smile", "Comment: Shorter"),
        "--- Slide 2 ---",
        *("--- Slide 3 ---", "Pro", "- Cheap", "Con", "- Loud"),
    ]


async def test_tables_charts_and_smart_art(lines_of):
    def cell(text, options=""):
        return f"<a:tc {options}><a:txBody>{drawn(text)}</a:txBody></a:tc>"

    def cache(code, *values):
        points = (
            f'<c:pt idx="{n}"><c:v>{v}</c:v></c:pt>' for n, v in enumerate(values)
        )
        return f"<c:formatCode>{code}</c:formatCode>{''.join(points)}"

    row = cell("Both", 'gridSpan="2"') + cell("Covered", 'hMerge="1"') + cell("Last")
    chart = (
        f"<c:chart><c:title><c:rich>{drawn('Share')}</c:rich></c:title><c:ser>"
        f"<c:tx><c:v>Solar</c:v></c:tx><c:cat>{cache('d/m/yy', 45323, 45324)}</c:cat>"
        f"<c:val>{cache('0.0%', 0.256, 1)}</c:val></c:ser></c:chart>"
    )
    nodes = "".join(
        f'<d:pt modelId="{name}"><d:t>{drawn(name)}</d:t></d:pt>'
        for name in ("Room", "House")
    )
    diagram = f"<d:ptLst>{nodes}</d:ptLst>"
    diagram += '<d:cxnLst><d:cxn srcId="House" destId="Room"/></d:cxnLst>'
    file = pptx(
        frame(f"<a:tbl><a:tr>{row}</a:tr></a:tbl>")
        + frame('<c:chart r:id="chart"/>')
        + frame('<d:relIds r:dm="diagramData"/>'),
        chart=xml("c:chartSpace", chart),
        diagramData=xml("d:dataModel", diagram),
    )
    assert (await lines_of("a.pptx", file))[1:] == [
        "| Both |  | Last |",
        "Chart: Share",
        "| Category | Solar |",
        "| 2024-02-01 | 25.6% |",
        "| 2024-02-02 | 100.0% |",
        "- House",
        "  - Room",
    ]
