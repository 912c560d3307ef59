"""Add an item to `automations.yaml` and leave every other byte as it is."""

from pathlib import Path
from stat import S_IMODE
from textwrap import indent
from typing import Any, override

import yaml

from homeassistant.util.file import write_utf8_file_atomic

from ...values import FunctionError


def dump(value: Any, *, flow: bool = False) -> str:
    """Return YAML without anchors, which could clash with those in the file."""
    return yaml.dump(
        value,
        Dumper=_Dumper,
        allow_unicode=True,
        sort_keys=False,
        default_flow_style=flow,
    )


class _Dumper(yaml.SafeDumper):
    @override
    def ignore_aliases(self, data: Any) -> bool:
        return True


def append(path: Path, automation: dict[str, Any]) -> tuple[str, str]:
    """Add an automation. Return the file's text before and after."""
    try:
        before = path.read_bytes().decode() if path.exists() else ""
        after = _with_item(before, automation)
        # Whatever the file's layout, it has to be one list that grew by one item.
        if _length(after) != _length(before) + 1:
            raise FunctionError(f"{path.name} has a layout that cannot be added to")
    except (yaml.YAMLError, UnicodeError) as err:
        # The error's own text would quote the file.
        mark = getattr(err, "problem_mark", None)
        where = f", line {mark.line + 1}," if mark else ""
        raise FunctionError(f"{path.name}{where} is not valid UTF-8 YAML") from err
    _write(path, after)
    return before, after


def undo(path: Path, before: str, after: str) -> None:
    """Put the earlier text back, unless someone has changed the file since."""
    if path.read_bytes() == after.encode():
        _write(path, before)


def _write(path: Path, text: str) -> None:
    path = path.resolve()
    mode = S_IMODE(path.stat().st_mode) if path.exists() else 0o644
    write_utf8_file_atomic(str(path), text.encode(), private=True, mode="wb")
    path.chmod(mode)


def _root(text: str) -> Any:
    """Return the top node. Tags such as `!secret` are not followed."""
    return yaml.compose(text, yaml.SafeLoader)


def _length(text: str) -> int:
    root = _root(text)
    return len(root.value) if isinstance(root, yaml.SequenceNode) else 0


def _with_item(text: str, item: dict[str, Any]) -> str:
    root = _root(text)
    new = dump([item])
    if root is None:
        head, tail = text, ""
    elif root.tag.endswith(":null") or root.value == []:
        head, tail = text[: root.start_mark.index], text[root.end_mark.index :]
    elif not isinstance(root, yaml.SequenceNode):
        raise FunctionError("automations.yaml does not hold a list")
    elif root.flow_style:
        start = text.index("[", root.start_mark.index) + 1
        return f"{text[:start]}{dump(item, flow=True).strip()}, {text[start:]}"
    else:
        head, tail = text[: root.end_mark.index], text[root.end_mark.index :]
        new = indent(new, " " * root.start_mark.column)
    if head.removeprefix("\ufeff") and not head.endswith("\n"):
        new = f"\n{new}"
    if "\r\n" in text:
        new = new.replace("\n", "\r\n")
    return head + new + (tail if tail.strip() else "")
