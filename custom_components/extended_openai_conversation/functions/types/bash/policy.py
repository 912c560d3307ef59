"""Refuse the commands that are never run, and find the commands inside others."""

from collections.abc import Iterator
import re

from ...templating.quoting import own
from ...templating.quoting.pieces import HOLE
from ...values import FunctionError
from .quoting import to_shell
from .words import SHELLS, ShellStep

# Matched at the name of a program, so that the same words pass as arguments
_DESTRUCTIVE = (
    r"rm (?:.* )?(?:-[a-z]*r|--recursive)",
    r"(?:mkfs(?:\.\w+)?|dd|shutdown|reboot|poweroff)(?: |$)",
)
_FORK_BOMB = r":\(\)\s*\{\s*:\s*\|\s*:"


class BlockedError(FunctionError):
    """A refusal, which later steps of a composite can handle."""


def with_inner_steps(steps: list[ShellStep], depth: int = 3) -> Iterator[ShellStep]:
    """Yield the steps, and those that they hand to another shell."""
    for step in steps:
        yield step
        if depth and SHELLS.fullmatch(step.program):
            code = " ".join(word.text for word in step.code).replace(HOLE, "$_")
            yield from with_inner_steps(to_shell(own(code)).steps, depth - 1)


def check_policy(
    text: str, steps: list[ShellStep], allowed: list[re.Pattern[str]]
) -> None:
    """Refuse what wipes disks or stops the machine, and what the spec leaves out."""
    matched = [_FORK_BOMB] if re.search(_FORK_BOMB, text) else []
    for step in with_inner_steps(steps):
        line = " ".join([step.program, *(word.text for word in step.call[1:])])
        matched += (one for one in _DESTRUCTIVE if re.match(one, line.lower()))
    if matched:
        raise BlockedError(
            f"Command blocked by security policy: matches pattern '{matched[0]}'"
        )
    if allowed and not any(pattern.search(text.lower()) for pattern in allowed):
        raise BlockedError("Command blocked: not in allowlist")
