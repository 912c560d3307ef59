"""Text that a PDF does not draw line by line."""

from .pdfs import drawn_pdf, placed
from .reading import lines_of_fixture  # noqa: F401


def page(*texts):
    return drawn_pdf(b"".join(placed(*text) for text in texts))


async def test_table_with_a_cell_of_two_lines(lines_of):
    pdf = page(
        *[(50, 800, "Code"), (200, 800, "Meaning")],
        *[(50, 787, "E24"), (200, 787, "The drain"), (200, 774, "is blocked")],
        *[(50, 761, "E15"), (200, 761, "A leak")],
        (50, 700, "Call the service."),
    )
    assert (await lines_of("a.pdf", pdf))[-5:] == [
        "| Code | Meaning |",
        "| E24 | The drain |",
        "|  | is blocked |",
        "| E15 | A leak |",
        "Call the service.",
    ]
