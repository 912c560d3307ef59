"""The page has no words of its own."""

import json
import re

from tests.common import SOURCE

ENGLISH = json.loads((SOURCE / "translations" / "en.json").read_text())
CODE = "".join(one.read_text() for one in (SOURCE / "panel/frontend").rglob("*.js"))


def test_the_page_uses_each_text_and_no_other():
    used = set(re.findall(r'\bt\("(\w+)"', CODE))
    for key in re.findall(r'\bcounted\("(\w+)"', CODE):
        used |= {f"{key}_one", f"{key}_other"}
    by_value = {
        *(f"state_{one}" for one in ("indexed", "waiting", "queued", "failed", "away")),
        *(f"scan_{one}" for one in ("pending", "recognised", "gaps")),
    }
    own_errors = re.findall(r'refusal\("(\w+)"', CODE)
    errors = {f"error_{key}" for key in (*ENGLISH["exceptions"], *own_errors)}
    assert ENGLISH["common"].keys() - errors == used | by_value
    assert {f"error_{key}" for key in own_errors} <= ENGLISH["common"].keys()


def test_no_sentence_is_written_in_the_code():
    code = re.sub(r"(?m)(?:^|\s)//.*|/\*(?s:.*?)\*/", "", CODE)
    assert not re.findall(r"""["`](?!Bearer)[A-Z][a-z]+(?: [^"`]*|…)["`]""", code)
