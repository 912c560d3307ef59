"""Read a regular expression for the ways to match it faster."""

from collections.abc import Iterator
import re

# Shorter text may be on so many lines that looking for it first saves nothing.
RARE_LENGTH = 3

_TOKEN = re.compile(
    r"""\\(?:x..|u.{4}|U.{8}|N\{[^}]*}|\d+|.)|\[\^?]?(?:\\.|[^]\\])*]
    |(?:[*+?]|\{\d*,?\d*})[?+]?|\(\?P<\w+>|\(\?<?.|.""",
    re.VERBOSE | re.DOTALL,
)
# In these, white space and `#` are not what they seem.
_VERBOSE_OR_COMMENT = re.compile(r"\(\?(?:[a-zA-Z-]*x|#|\()")
_QUANTIFIER = re.compile(r"[*+?]|\{\d*,?\d*}")
# Flags, and letters that are written as their codes.
_HIDES_CASE = re.compile(r"\(\?[^:=!<>]|\\[xuUN0-9]")
_ESCAPE_RANGE_OR_LETTER = re.compile(r"\\.|.-.|.", re.DOTALL)
_ESCAPE_OR_CAPITAL = re.compile(r"\\.|[A-Z]", re.DOTALL)
_PLAIN_RANGE = re.compile(r"[a-z]-[a-z]|[A-Z]-[A-Z]|[ -@]-[ -@]")


def plain_alternatives(pattern: str) -> list[str] | None:
    """Return the texts of a pattern that is only `one|other`, or only one text."""
    texts = [""]
    for token in _TOKEN.findall(pattern):
        if token == "|":
            texts.append("")
        elif (letter := _letter(token)) is None:
            return None
        else:
            texts[-1] += letter
    return texts if all(texts) else None


def required_texts(pattern: str) -> list[str]:
    """Return texts of which each match of a valid pattern holds one, or else none."""
    if _VERBOSE_OR_COMMENT.search(pattern):
        return []
    texts = _of_group(iter(_TOKEN.findall(pattern)))
    return texts if all(texts) else []


def in_lower_case(pattern: str) -> str | None:
    """Return a pattern for text in lower case, unless that would change its meaning."""
    if not pattern.isascii() or _HIDES_CASE.search(pattern):
        return None
    lowered = []
    for token in _TOKEN.findall(pattern):
        is_class = token[0] == "["
        if is_class and re.search(r"\\.-[^]]|-\\", token):
            return None
        for part in _ESCAPE_RANGE_OR_LETTER.findall(token[1:-1]) if is_class else ():
            if len(part) == 3 and not _PLAIN_RANGE.fullmatch(part):
                return None
        lowered.append(_ESCAPE_OR_CAPITAL.sub(_lowered, token))
    return "".join(lowered)


def _lowered(found: re.Match[str]) -> str:
    return found[0] if found[0][0] == "\\" else found[0].lower()


def _letter(token: str) -> str | None:
    """Return the character that a token stands for, if it stands for just that."""
    if len(token) == 2 and token[0] == "\\" and not token[1].isalnum():
        return token[1]
    return token if len(token) == 1 and token not in ".^$*+?()|" else None


def _rarity(texts: list[str]) -> tuple[bool, int, int]:
    """Rank by the most common text. Each line of a log may hold the same date."""
    return min(
        (len(text) >= RARE_LENGTH, sum(map(str.isalpha, text)), len(text))
        for text in texts
    )


def _of_group(tokens: Iterator[str]) -> list[str]:
    """Use up a group's tokens, and return the best text of each of its branches."""
    found: list[str] = []
    choices: list[list[str]] = [[""]]
    """Each would do for this branch. The last is the run of letters under way."""
    after_letter = False
    for token in tokens:
        if token == ")":
            break
        letter = _letter(token)
        if letter is not None:
            choices[-1][0] += letter
        elif token == "|":
            found += max(choices, key=_rarity)
            choices = [[""]]
        elif _QUANTIFIER.match(token):
            if after_letter:
                choices[-1][0] = choices[-1][0][:-1]
            else:
                choices[-2] = [""]
            choices.append([""])
        else:
            inner = _of_group(tokens) if token[0] == "(" else [""]
            consumes = token in ("(", "(?:", "(?>") or token.startswith("(?P<")
            choices += [inner if consumes else [""], [""]]
        after_letter = letter is not None
    return found + max(choices, key=_rarity)
