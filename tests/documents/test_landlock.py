"""What a thread that has restricted itself can still do."""

from concurrent.futures import ThreadPoolExecutor
import subprocess

import pytest

from custom_components.extended_openai_conversation.documents.worker import landlock

pytestmark = pytest.mark.skipif(not landlock.available(), reason="No Landlock")


@pytest.mark.parametrize(
    ("command", "allowed"),
    [
        ("cat read/a", True),
        ("cat single", True),
        ("ls other", True),
        ("echo x > write/b && mkdir write/c && rm write/a", True),
        ("cat other/a", False),
        ("ln -s ../other/a write/link && cat write/link", False),
        ("ln other/a write/link", False),
        ("echo x >> read/a", False),
        ("echo x > new", False),
        ("rm read/a", False),
        ("ls .", False),
    ],
)
def test_only_the_given_paths_are_open(tmp_path, command, allowed):
    for name in ("read", "write", "other"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a").write_text("text")
    (tmp_path / "single").write_text("text")

    def run():
        given = [str(tmp_path / name) for name in ("read", "single", "missing")]
        landlock.restrict(
            ["/usr", "/bin", "/lib", *given],
            [str(tmp_path / "write")],
            listable=[str(tmp_path / "other")],
        )
        return subprocess.call(["/bin/sh", "-c", command], cwd=tmp_path)

    with ThreadPoolExecutor(1) as thread:
        assert (thread.submit(run).result() == 0) == allowed
    assert (tmp_path / "other/a").read_text() == "text"
