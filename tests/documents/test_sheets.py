"""Spreadsheets read as their cells are shown."""

import pytest

from custom_components.extended_openai_conversation.const import DOMAIN
from homeassistant.exceptions import HomeAssistantError
from tests.common import write
from tests.documents.workbooks import MAIN, STRICT, cell, grid, ods, xls, xlsx

ACCOUNTING = r'_-* #,##0.00\ "€"_-;\-* #,##0.00\ "€"_-;_-* "-"??\ "€"_-;_-@_-'
SHOWN = [
    (0.1 + 0.2, "General", "0.3"),
    (100.1 - 100, "General", "0.1"),
    (4006381333931, "General", "4006381333931"),
    (1234567890.12, "General", "1234567890.12"),
    (0.256, "0.0%", "25.6%"),
    (2.675, "0.00", "2.68"),
    (2.5, "0", "3"),
    (-0.001, "0.00", "0.00"),
    (2.5, "0.0##", "2.5"),
    (1234567.891, "#,##0.00", "1,234,567.89"),
    (1234567, '0.0,,"M"', "1.2M"),
    (1067, "00000", "01067"),
    (5551234567, "(###) ###-####", "(555) 123-4567"),
    (-1234.5, ACCOUNTING, "-1,234.50 €"),
    (0, ACCOUNTING, "- €"),
    (-5, "$#,##0.00_);[Red]($#,##0.00)", "($5.00)"),
    (-5, "#,##0.00;[Red]0.00", "-5.00"),
    (-5, '[>=1000]0.0,"k";0', "-5"),
    (0.2891, "[$£-809]0.000", "£0.289"),
    (12, '0.0 "kWh"', "12.0 kWh"),
    (12, 'General" days"', "12 days"),
    (99999, "0.00E+00", "1.00E+05"),
    (2.5, "# ?/?", "2 1/2"),
    (0.3125, "# ??/16", "5/16"),
    (45323, "dd/mm/yy", "2024-02-01"),
    (45323, "mm/dd/yy;@", "2024-02-01"),
    (45323, "mmm yy", "2024-02"),
    (45323, "dddd", "Thursday"),
    (45323.75, "d.m.yyyy h:mm", "2024-02-01 18:00"),
    (45323.9999999, "d.m.yyyy h:mm:ss", "2024-02-02 00:00:00"),
    (1, "yyyy-mm-dd", "1900-01-01"),
    (1e12, "yyyy-mm-dd", "1000000000000"),
    (0.3125, "hh:mm", "07:30"),
    (0.8125, "h:mm AM/PM", "19:30"),
    (90.25 / 86400, "mm:ss.00", "00:01:30.25"),
    (1805 / 1440, "[h]:mm", "30:05"),
    (-1.5 / 24, "[h]:mm", "-01:30"),
    (1.5 / 24, "[mm]:ss", "90:00"),
]


@pytest.fixture
async def read(hass, add_entry, workspace):
    """Return what saves a workbook and gives the action's answer for it."""
    await hass.config_entries.async_setup(add_entry().entry_id)

    async def read(content, name="book.xlsx", **paging):
        path = write(workspace / name, content)
        return await hass.services.async_call(
            DOMAIN,
            "read_file",
            {"path": str(path), **paging},
            blocking=True,
            return_response=True,
        )

    return read


def lines(answer):
    """Return the lines after the first sheet's mark."""
    mark, *rest = answer["content"].splitlines()
    assert mark == "--- Sheet: Data ---"
    return rest


def column(values):
    """Return the XML of one column, where each number has a style of its own."""
    return "".join(
        f"<row>{cell(f'A{row}', value, row)}</row>"
        for row, value in enumerate(values, 1)
    )


@pytest.mark.parametrize("namespace", [MAIN, STRICT])
async def test_number_formats(read, namespace):
    values, codes, shown = zip(*SHOWN, strict=True)
    book = xlsx(column(values), formats=codes, namespace=namespace)
    assert lines(await read(book)) == [f"| {text} |" for text in shown]


async def test_built_in_formats_with_1904_dates(read):
    book = xlsx(
        column([0.256, 43861, 43861.5, 1.5]),
        formats=[10, 14, 22, 46],
        settings='<workbookPr date1904="1"/>',
    )
    assert lines(await read(book)) == [
        "| 25.60% |",
        "| 2024-02-01 |",
        "| 2024-02-01 12:00 |",
        "| 36:00:00 |",
    ]


async def test_kinds_of_cell(read):
    book = xlsx(
        '<row><c t="b"><v>1</v></c><c t="e"><f>1/0</f><v>#DIV/0!</v></c>'
        "<c><f>1+2</f><v>3</v></c><c><f>SUM(C1:C1)</f><v/></c><c><f>1-1</f><v>0</v></c>"
        '<c t="d"><v>2024-02-01T00:00:00</v></c></row>'
        '<row><c t="s"><v>0</v></c><c t="str"><f>""</f><v/></c>'
        '<c t="s"><v>1</v></c></row>',
        strings="<si><r><t>東</t></r><r><t>京</t></r><rPh><t>トウ</t></rPh></si>"
        "<si><t>a|b_x000D_\nc</t></si>",
    )
    assert lines(await read(book)) == [
        "| TRUE | #DIV/0! | 3 | =SUM(C1:C1) | 0 | 2024-02-01 |",
        r"| 東京 |  | a\|b c |",
    ]


async def test_zero_that_stands_in_for_a_result_is_not_shown(read):
    book = xlsx(
        "<row><c><v>0</v></c><c><f>A1+2</f><v>0</v></c></row>",
        settings='<calcPr fullCalcOnLoad="1"/>',
    )
    assert lines(await read(book)) == ["| 0 | =A1+2 |"]


async def test_merges_comments_text_boxes_and_hidden_sheets(read):
    book = xlsx(
        grid(["Tariffs"], ["Peak", "Mon", 3], [None, "Tue", 4], [None, "Wed"]),
        after='<mergeCells><mergeCell ref="A1:C1"/>'
        '<mergeCell ref="A2:A3"/></mergeCells>',
        parts={
            "comments": '<commentList><comment ref="C2"><text><t>Net</t></text>'
            '</comment><comment ref="C4"><text><t>Notice</t></text></comment>'
            "</commentList>",
            "threadedComment": '<c ref="C4"><text>Why?</text></c>'
            '<c ref="C4"><text>Closed</text></c>',
            "drawing": "<sp><txBody><p><r><t>Valid in May</t></r></p></txBody></sp>",
        },
        hidden=grid([1]),
    )
    assert lines(await read(book)) == [
        "| Tariffs |",
        "| Peak | Mon | 3 [Comment: Net] |",
        "| Peak | Tue | 4 |",
        "|  | Wed | [Comment: Why? / Closed] |",
        "Valid in May",
        "--- Sheet: Old (hidden) ---",
        "| 1 |",
    ]


async def test_sparse_giant_sheet(read):
    book = xlsx(
        f'<row r="1">{cell("A1", "first")}</row>'
        f'<row r="1048576">{cell("XFD1048576", "last")}</row>',
        after='<mergeCells><mergeCell ref="B1:XFC1048576"/></mergeCells>',
    )
    assert lines(await read(book)) == ["| first |", "|  | last |"]


async def test_later_page_is_told_the_header_below_the_title(read):
    body = ([f"day {number}", number, "kWh"] for number in range(3000))
    book = xlsx(grid(["Readings"], [], ["Day", "Used", "Unit"], *body))
    answer = await read(book, offset=3002, limit=5)
    assert answer["content"].splitlines() == [
        "| day 2998 | 2998 | kWh |",
        "| day 2999 | 2999 | kWh |",
    ]
    assert "| Day | Used | Unit |" in answer["note"]


async def test_xls(read):
    book = xls([(value, code) for value, code, _ in SHOWN])
    assert lines(await read(book, "book.xls")) == [
        *(f"| {text} |" for *_, text in SHOWN),
        "--- Sheet: Old (hidden) ---",
        "| Peak | TRUE |",
        "| Peak | #DIV/0! |",
    ]


async def test_ods(read):
    book = ods(
        '<t:table t:name="Data"><t:table-header-rows><t:table-row>'
        '<t:table-cell t:number-rows-spanned="2"><x:p>Off<x:s/><x:span>peak</x:span>'
        '</x:p></t:table-cell><t:table-cell t:number-columns-repeated="2" '
        'o:value="0.256"><x:p>25.6%</x:p></t:table-cell>'
        '<t:table-cell t:number-columns-repeated="16000"/></t:table-row>'
        "</t:table-header-rows><t:table-row><t:covered-table-cell/>"
        '<t:table-cell o:date-value="2024-02-01T18:00:00"><x:p>01/02/24 6:00 PM</x:p>'
        '</t:table-cell><t:table-cell o:date-value="2024-02-01"><o:annotation>'
        "<x:p>Due</x:p></o:annotation><x:p>01/02/24</x:p></t:table-cell></t:table-row>"
        '<t:table-row t:number-rows-repeated="1048000"><t:table-cell/></t:table-row>'
        '</t:table><t:table t:name="Old" t:style-name="off"><t:table-row>'
        '<t:table-cell t:formula="of:=1+2"/></t:table-row></t:table>'
    )
    assert lines(await read(book, "book.ods")) == [
        "| Off peak | 25.6% | 25.6% |",
        "| Off peak | 2024-02-01 18:00 | 2024-02-01 [Comment: Due] |",
        "--- Sheet: Old (hidden) ---",
        "| =1+2 |",
    ]


REFUSED = {
    "empty.xlsx": (xlsx('<row><c r="A1" s="0"/></row>'), "empty_document"),
    "unclosed.xlsx": (xlsx("<row>"), "damaged_file"),
    "cut.xls": (xls([(1, "0")])[:1500], "damaged_file"),
    "locked.ods": (ods("", "<encryption-data/>"), "password_protected"),
    "repeated.ods": (
        ods(
            '<t:table><t:table-row t:number-rows-repeated="1000000">'
            '<t:table-cell t:number-columns-repeated="1000"><x:p>x</x:p></t:table-cell>'
            "</t:table-row></t:table>"
        ),
        "too_complex",
    ),
    "wide.xlsx": (
        xlsx(f"<row>{'<c><v>1</v></c>' * 16000}</row>{grid(*[[1]] * 7000)}"),
        "too_complex",
    ),
}


@pytest.mark.parametrize("name", REFUSED)
async def test_cause_is_named(read, name):
    content, key = REFUSED[name]
    with pytest.raises(HomeAssistantError) as caught:
        await read(content, name)
    assert caught.value.translation_key == key
