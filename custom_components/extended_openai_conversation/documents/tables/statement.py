"""Read a model's SQL for the two slips that SQLite would answer with a wrong number."""

from collections.abc import Iterator, Sequence
import re

_TOKEN = re.compile(
    r"""'(?:[^']|'')*'|"(?:[^"]|"")*"|`[^`]*`|\[[^]]*]|--.*|/\*(?s:.*?)\*/|[\w.]+|\s+|\S"""
)
_TRUE_DIVISION = "*1.0/"
# A quotient of one of these, such as a month's quarter, is meant to be whole.
_WANTS_WHOLE = {"strftime", "substr", "int", "integer", "unixepoch"}
_AGGREGATES = {"sum", "avg", "total"}
_ARITHMETIC = {*"()+-*/,", "abs", "round", "coalesce", "ifnull", "distinct"}


def _tokens(sql: str) -> list[str]:
    return _TOKEN.findall(sql)


def with_true_division(sql: str) -> str:
    """Have 7/2 give 3.5, where SQLite gives 3."""
    tokens = _tokens(sql)
    return "".join(
        _TRUE_DIVISION
        if token == "/" and _WANTS_WHOLE.isdisjoint(_operand_before(tokens, at))
        else token
        for at, token in enumerate(tokens)
    )


def as_written(column: str) -> str:
    """Return the name of a result's column as the model wrote its expression."""
    return column.replace(_TRUE_DIVISION, "/")


def _operand_before(tokens: Sequence[str], end: int) -> Iterator[str]:
    """Yield the words of the name, call or bracket that ends before a token."""
    depth = 0
    for at in reversed(range(end)):
        word = tokens[at].strip().lower()
        depth += (word == ")") - (word == "(")
        if word in _AGGREGATES or word == "count":
            return
        yield word
        if depth <= 0 and word not in ("", "("):
            return


def added_columns(sql: str) -> set[str]:
    """Return the names, in lower case, that a sum or mean takes as they are."""
    words = [token.lower() for token in _tokens(sql) if token.strip()]
    found = set()
    for start, word in enumerate(words):
        if word in _AGGREGATES and words[start + 1 : start + 2] == ["("]:
            depth, names = 0, []
            for at in range(start + 1, len(words)):
                depth += (words[at] == "(") - (words[at] == ")")
                if not depth:
                    break
                if words[at] not in _ARITHMETIC:
                    names.append((words[at], words[at + 1 : at + 2] == ["("]))
            # With a condition or a function inside, text may be just what is meant.
            if not any(
                is_call or name in ("case", "like", "is", "in", "=", "<", ">")
                for name, is_call in names
            ):
                found |= {_bare(name) for name, _ in names}
    return found


def _bare(name: str) -> str:
    if name[0] in '"`[':
        return name[1:-1].replace('""', '"')
    return name.rpartition(".")[2]


def literals(sql: str) -> list[str]:
    """Return the numbers that are written in a statement."""
    return [token for token in _tokens(sql) if re.fullmatch(r"\d+(?:\.\d+)?", token)]
