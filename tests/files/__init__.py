"""Tests of the guard and the reader."""

SECRET = "the content that must stay hidden"


def assert_denied(result):
    """Check that a result is a refusal and nothing more."""
    assert result.keys() <= {"error", "suggestions"}
    assert result["error"].startswith("Access denied: ")
