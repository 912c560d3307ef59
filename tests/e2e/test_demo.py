"""The demo shows a search, a sum, a scan and a refusal, also with no model."""

import pytest

from scripts.devtools import demo
from scripts.devtools.sample_household import generate


@pytest.fixture
def sample_agent():
    """Do without the shared Home Assistant."""


def test_without_a_model(capsys):
    shown = []
    with demo.sample_home() as ha:
        demo.set_up(ha, None)
        for example in demo.EXAMPLES:
            demo.show_action(ha, example)
            shown.append(capsys.readouterr().out)
        ha.wait(lambda: f"read {demo.RENT_INCREASE}" in str(ha.get("/api/logbook")))
    search, total, scan, outside = shown
    answers = {one.text: one.answer for one in generate(demo.YEAR, 100).questions}
    spent = float(answers[demo.EXAMPLES[1].question].removesuffix(" EUR"))
    assert "E24: Der Ablaufschlauch" in search
    assert f"[[-{spent}]]" in total
    assert "1,240 euros" in scan
    assert "Access denied" in outside
