"""The smallest input for each fault that fuzzing found."""

import pytest

from tests.common import DOMAIN, speech, write
from tests.documents.outlook import msg
from tests.documents.reading import lines_of_fixture, refusal  # noqa: F401
from tests.documents.workbooks import xlsx
from tests.support.model_server import text


@pytest.mark.parametrize("entries", [1, 2, 3])
async def test_mail_that_ends_inside_its_directory(lines_of, entries):
    data = msg({0x0037: "Bill", 0x1000: "Pay"})
    end = data.index("Root Entry".encode("utf-16-le")) + 128 * entries
    assert "cut short" in await refusal(lines_of("a.msg", data[:end]))


async def test_cell_that_names_no_string(lines_of):
    data = xlsx('<row><c t="s"><v>7</v></c></row>')
    assert "missing or malformed" in await refusal(lines_of("a.xlsx", data))


async def test_page_that_begins_with_a_zero_width_space(hass, make_agent, workspace):
    await make_agent()
    write(workspace / "a.txt", "\ufeffa\n\ufeffb\n")
    page = await hass.services.async_call(
        DOMAIN,
        "read_file",
        {"path": "a.txt", "offset": 2},
        blocking=True,
        return_response=True,
    )
    assert page["content"] == "\ufeffb\n"


async def test_letter_that_only_folds_to_that_of_a_tag(make_agent, server):
    server.queue(text("a <ſvg b"))
    assert speech(await (await make_agent()).say()) == "a <ſvg b"


async def test_mail_whose_header_ends_in_half_a_parameter(lines_of):
    data = "From: a@example.com\nContent-Disposition: inline; name*\n\nHello"
    assert (await lines_of("a.eml", data))[-1] == "Hello"
