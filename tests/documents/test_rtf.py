"""Rich Text is read with all its parts."""

import pytest

from .reading import lines_of_fixture  # noqa: F401

FONTS = r"{\fonttbl{\f0 Arial;}{\f1\fcharset204 Arial;}{\f2\fcharset2 Wingdings;}"
FONTS += r"{\f3\fcharset128 Mincho;}}"
CASES = {
    r"Warm \u-10179?\u-8704?\par": ["Warm 😀"],
    r"\'e9 {\f1 \'c4\'e0} {\f3 \'83e} {\uc2\u8364\'81\'69}5": ["é Да テ €5"],
    r"{\strike 7}{\b\strike 20}745{\v x}{\deleted y}": ["[struck out: 720]745"],
    r"{\f2 \'fe} Hail, 4 m{\super 2}": ["☑ Hail, 4 m²"],
    r"\outlinelevel1 Rent\par\pard Due{\pict\bin2 }{}{\*\unknown x}": [
        "## Rent",
        "Due",
    ],
    r"{\footerr Foot\par}{\header Top}{\headerf Top}Rent{\*\footnote Cold}\par": [
        *("Header: Top", "Rent[footnote 1]", "[footnote 1] Cold", "Footer: Foot")
    ],
    r"A{\shp{\*\shpinst{\sp{\sn x}}{\shptxt Box\par}}{\shprslt Box}}B": ["AB", "Box"],
    r'{\field{\*\fldinst HYPERLINK "https://example.com/a"}{\fldrslt here}}': [
        "here <https://example.com/a>"
    ],
    r"{\field{\*\fldinst FORMCHECKBOX {\*\formfield{\ffres25\ffdefres1}}}} A": ["☒ A"],
    r"\trowd\cellx2000\cellx3000\intbl Both\cell C\cell\row"
    r"\trowd\cellx1000\cellx2000\cellx3000 1\par 2\cell\cell 3\cell\row\pard End": [
        *("| Both |  | C |", "| 1 / 2 |  | 3 |", "End")
    ],
}


@pytest.mark.parametrize(("body", "lines"), CASES.items(), ids=range(len(CASES)))
async def test_rtf(lines_of, body, lines):
    data = rf"{{\rtf1\ansi\deff0{FONTS}{body}}}".encode()
    assert await lines_of("a.rtf", data) == lines
