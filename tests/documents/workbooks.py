"""Generate workbooks."""

from io import BytesIO
from xml.sax.saxutils import quoteattr
from zipfile import ZIP_DEFLATED, ZipFile

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
STRICT = "http://purl.oclc.org/ooxml/spreadsheetml/main"
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def _zip(parts):
    file = BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def _links(targets):
    links = "".join(
        f'<Relationship Id="r{index}" Type="{LINKS}/{kind}" Target="{target}" '
        f'TargetMode="{"External" if ":" in target else "Internal"}"/>'
        for index, (kind, target) in enumerate(targets)
    )
    namespace = "http://schemas.openxmlformats.org/package/2006/relationships"
    return f'<Relationships xmlns="{namespace}">{links}</Relationships>'


def cell(place, value, style=0):
    """Return the XML of a text or a number."""
    if isinstance(value, str):
        return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'
    return f'<c r="{place}" s="{style}"><v>{value!r}</v></c>'


def grid(*rows):
    """Return the XML of rows of values, where None is an empty cell."""
    return "".join(
        f'<row r="{number}">'
        + "".join(
            cell(f"{letter}{number}", value)
            for letter, value in zip("ABCDEFGH", row, strict=False)
            if value is not None
        )
        + "</row>"
        for number, row in enumerate(rows, 1)
    )


def xlsx(rows, *, formats=(), strings="", settings="", **options):
    """Return a workbook whose sheet Data has these rows. Styles count from 1.

    The options are `after` (XML after the rows), `parts` (of the sheet, by kind),
    `hidden` (the rows of a second sheet), `links` (addresses, with ids from r0),
    `fonts` (the XML of one for each style, in place of formats) and `namespace`.
    """
    namespace = options.get("namespace", MAIN)

    def part(tag, content):
        if isinstance(content, dict):
            pairs = " ".join(f'{key}="{value}"' for key, value in content.items())
            return f"<{tag} {pairs}/>"
        return f'<{tag} xmlns="{namespace}" xmlns:r="{LINKS}">{content}</{tag}>'

    codes = "".join(
        f'<numFmt numFmtId="{index}" formatCode={quoteattr(code)}/>'
        for index, code in enumerate(formats, 164)
        if isinstance(code, str)
    )
    styles = "".join(
        f'<xf numFmtId="{index if isinstance(code, str) else code}"/>'
        for index, code in enumerate([0, *formats], 163)
    )
    fonts = "".join(f"<font>{font}</font>" for font in ["", *options.get("fonts", ())])
    if "fonts" in options:
        styles = "".join(f'<xf fontId="{n}"/>' for n in range(fonts.count("<font>")))
    sheets = '<sheet name="Data" sheetId="1" r:id="r0"/>'
    if "hidden" in options:
        sheets += '<sheet name="Old" sheetId="2" state="hidden" r:id="r1"/>'
    parts = options.get("parts", {})
    return _zip(
        {
            "[Content_Types].xml": "<Types/>",
            "_rels/.rels": _links([("officeDocument", "xl/workbook.xml")]),
            "xl/workbook.xml": part("workbook", f"{settings}<sheets>{sheets}</sheets>"),
            "xl/_rels/workbook.xml.rels": _links(
                [
                    ("worksheet", "worksheets/sheet1.xml"),
                    ("worksheet", "/xl/worksheets/Sheet2.xml"),
                    ("styles", "styles.xml"),
                    ("sharedStrings", "sharedStrings.xml"),
                ]
            ),
            "xl/styles.xml": part(
                "styleSheet",
                f"<numFmts>{codes}</numFmts><fonts>{fonts}</fonts>"
                f"<cellXfs>{styles}</cellXfs>",
            ),
            "xl/sharedStrings.xml": part("sst", strings),
            "xl/worksheets/sheet1.xml": part(
                "worksheet", f"<sheetData>{rows}</sheetData>{options.get('after', '')}"
            ),
            "xl/worksheets/sheet2.xml": part(
                "worksheet", f"<sheetData>{options.get('hidden', '')}</sheetData>"
            ),
            "xl/worksheets/_rels/sheet1.xml.rels": _links(
                [("hyperlink", address) for address in options.get("links", ())]
                + [(kind, f"../{kind}.xml") for kind in parts]
            ),
        }
        | {f"xl/{kind}.xml": part(kind, content) for kind, content in parts.items()}
    )


def xls(cells):
    """Return a binary workbook with a row for each (value, format), and a merge."""
    import xlwt  # noqa: PLC0415 - The end-to-end tests have no use for it.

    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for row, (value, code) in enumerate(cells):
        sheet.write(row, 0, value, xlwt.easyxf(num_format_str=code))
    hidden = book.add_sheet("Old")
    hidden.visibility = 1
    hidden.write_merge(0, 1, 0, 0, "Peak")
    hidden.write(0, 1, True)
    hidden.row(1).set_cell_error(1, "#DIV/0!")
    file = BytesIO()
    book.save(file)
    return file.getvalue()


def ods(tables, manifest=""):
    """Return an OpenDocument spreadsheet, with the styles `off` (hidden) and `out`."""
    namespaces = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for prefix, name in {
            "o": "office",
            "s": "style",
            "t": "table",
            "x": "text",
        }.items()
    )
    return _zip(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": f"<manifest>{manifest}</manifest>",
            "content.xml": f"<o:document-content {namespaces}><o:automatic-styles>"
            '<s:style s:name="off"><s:table-properties t:display="false"/></s:style>'
            '<s:style s:name="out"><s:text-properties s:text-line-through-style="solid"/>'
            "</s:style>"
            f"</o:automatic-styles><o:body><o:spreadsheet>{tables}</o:spreadsheet>"
            "</o:body></o:document-content>",
        }
    )
