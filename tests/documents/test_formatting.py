"""What formatting says is part of the text."""

from io import BytesIO

import pytest
import xlwt

from .office import docx, para, pptx, run, shape, xml
from .reading import lines_of_fixture  # noqa: F401
from .workbooks import cell, grid, ods, xlsx

STRIKE = "<w:strike/>"


def font(name):
    return f'<w:rFonts w:ascii="{name}"/>'


def symbol(name, code):
    return f'<w:r><w:sym w:font="{name}" w:char="{code}"/></w:r>'


def field(*instruction, runs=""):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'
        for kind in ("begin", "separate", "end")
    )
    code = "".join(f"<w:r><w:instrText>{x}</w:instrText></w:r>" for x in instruction)
    return begin + code + separate + runs + end


@pytest.mark.parametrize(
    ("runs", "line"),
    [
        (
            field(' HYPERLINK "https://exam', 'ple.com" ', runs=run("Pay")) + run("!"),
            "Pay <https://example.com>!",
        ),
        (
            field("HYPERLINK https://example.com", runs=run("https://example.com")),
            "https://example.com",
        ),
        (field(r'HYPERLINK \l "top"', runs=field("PAGE", runs=run("3"))), "3"),
        (
            f"<w:fldSimple w:instr='HYPERLINK https://a.test'>{run('A')}</w:fldSimple>",
            "A <https://a.test>",
        ),
        (field(r'SYMBOL 254 \f "Wingdings" \s 12') + run(" Pets"), "☑ Pets"),
        (run("7", STRIKE) + run("20 ", STRIKE) + run("745"), "[struck out: 720] 745"),
        (run("No dogs", "<w:dstrike/>"), "[struck out: No dogs]"),
        (run("Old", '<w:rStyle w:val="Gone"/>'), "[struck out: Old]"),
        (run("Kept", '<w:rStyle w:val="Gone"/><w:strike w:val="0"/>'), "Kept"),
        (run("a") + run(" ", STRIKE) + run("b"), "a b"),
        (symbol("Wingdings 2", "F052") + symbol("Wingdings 2", "00A3"), "☑☐"),
        (run("þ \uf06f", font("Wingdings")) + run(" Hail"), "☑ ☐ Hail"),
        (run("5 ") + run("m", font("Symbol")) + run("g"), "5 μg"),
        (symbol("Symbol", "F0A0") + symbol("Wingdings", "F085"), "€⑤"),
        (run("„\xa0Ÿ", font("Wingdings")), "④\xa0•"),
        (symbol("Webdings", "F0E3") + symbol("Other", "F041"), "[symbol][symbol]"),
    ],
)
async def test_word(lines_of, runs, line):
    style = f'<w:style w:styleId="Gone"><w:rPr>{STRIKE}</w:rPr></w:style>'
    data = docx(para(runs), styles=xml("w:styles", style))
    assert await lines_of("a.docx", data) == [line]


async def test_powerpoint(lines_of):
    old = shape("May").replace("<a:r>", '<a:r><a:rPr strike="sngStrike"/>')
    assert (await lines_of("a.pptx", pptx(old)))[1:] == ["[struck out: May]"]


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        ("<s>7<b>20</b></s>745", ["[struck out: 720]745"]),
        ("<del><p>a</p><p>b</p></del>", ["[struck out: a]", "[struck out: b]"]),
        ("<i style='text-decoration: line-through'>9</i> 8", ["[struck out: 9] 8"]),
        (
            (
                "<style>.was {text-decoration-line: line-through}</style>"
                "<table><tr class=was><td>a<td>1<tr><td>b<td>2</table>"
            ),
            ["| [struck out: a] | [struck out: 1] |", "| b | 2 |"],
        ),
        (
            (
                "<style>.price > i {text-decoration: line-through}"
                " a::after {text-decoration: line-through}</style>"
                "<p class=price><i>9</i> 8<p><i>7</i>"
            ),
            ["[struck out: 9] 8", "7"],
        ),
        ("<pre><s>1</s> 2</pre>", ["[struck out: 1] 2"]),
        ("Thanks <span style='font-family:Wingdings'>J</span>", ["Thanks ☺"]),
        (
            "<font face=Symbol>&#183;<span style=\"font:7pt 'Times'\"> m</span></font>",
            ["• m"],
        ),
        ("<input type=checkbox checked>A<input type=checkbox>B", ["☑ A ☐ B"]),
        ("<input type=RADIO checked><input type=tel value=012>", ["☑ 012"]),
        ("<select><option>A<option selected>B</select>", ["A [selected] B"]),
        ("$19<span style='vertical-align: super'>99</span>", ["$19⁹⁹"]),
    ],
)
async def test_html_mail(lines_of, body, lines):
    data = f"Content-Type: text/html\n\n{body}".encode()
    assert await lines_of("a.eml", data) == lines


async def test_fonts_in_a_workbook(lines_of):
    # Excel gives the cell the font of its first character.
    changed = "<si><r><t>720</t></r><r><rPr><b/></rPr><t>745</t></r></si>"
    book = xlsx(
        f'<row>{cell("A1", 12, 1)}<c s="1" t="s"><v>0</v></c>'
        '<c s="2" t="str"><v>ü</v></c></row>',
        strings=changed,
        fonts=["<strike/>", '<name val="Wingdings"/>'],
    )
    assert (await lines_of("a.xlsx", book))[1:] == [
        "| [struck out: 12] | [struck out: 720]745 | ✓ |"
    ]


async def test_hidden_cells_links_and_tick_boxes_in_a_workbook(lines_of):
    rows = grid(["Item", "Cost", "Guide"], [None, 1, "old"], ["Hob", 2, "here"])
    formula = '<c t="str"><f>HYPERLINK("https://example.com/b","b")</f><v>b</v></c>'
    book = xlsx(
        rows.replace('<row r="2"', '<row r="2" hidden="1"') + f"<row>{formula}</row>",
        after='<cols><col min="3" max="9" hidden="1"/></cols>'
        '<hyperlinks><hyperlink ref="C3" r:id="r0"/></hyperlinks>'
        '<control r:id="r1"><anchor><from><col>1</col><row>3</row></from></anchor>'
        "</control>",
        links=["https://example.com/a"],
        parts={"ctrlProp": {"objectType": "CheckBox", "checked": "Checked"}},
    )
    assert (await lines_of("a.xlsx", book))[1:] == [
        "| Item | Cost | [hidden column] Guide |",
        "|  | [hidden row] 1 | old |",
        "| Hob | 2 | here <https://example.com/a> |",
        "| b <https://example.com/b> | ☑ |",
    ]


async def test_xls(lines_of):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    struck = xlwt.easyfont("struck_out on")
    sheet.write(0, 0, 12, xlwt.easyxf("font: struck_out on"))
    sheet.write_rich_text(0, 1, [("720", struck), ("745", xlwt.Font())])
    sheet.write(1, 0, "Old")
    sheet.row(1).hidden = True
    book.save(file := BytesIO())
    assert (await lines_of("a.xls", file.getvalue()))[1:] == [
        "| [struck out: 12] | [struck out: 720]745 |",
        "| [hidden row] Old |",
    ]


async def test_ods(lines_of):
    link = 'xmlns:l="http://www.w3.org/1999/xlink" l:href="https://example.com/a"'
    book = ods(
        '<t:table t:name="Data"><t:table-column t:default-cell-style-name="out"/>'
        '<t:table-row t:visibility="filter"><t:table-cell><x:p>12</x:p></t:table-cell>'
        f'<t:table-cell><x:p><x:span x:style-name="out">720</x:span><x:a {link}>745'
        "</x:a></x:p></t:table-cell></t:table-row></t:table>"
    )
    assert (await lines_of("a.ods", book))[1:] == [
        "| [hidden row] [struck out: 12] | [struck out: 720]745 <https://example.com/a> |"
    ]
