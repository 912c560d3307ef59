"""Read a model's SQL for the slips that SQLite would answer with a wrong number."""

from collections.abc import Iterator, Sequence
import re

from ..model import Table, quoted

_TOKEN = re.compile(
    r"""(?:'(?:[^']|'')*'|(?:\w+\.)?(?:"(?:[^"]|"")*"|`[^`]*`|\[[^]]*])
    |--.*|/\*(?s:.*?)\*/|[\w.]+|[<>=!]+|\S)\s*""",
    re.VERBOSE,
)
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_DAY = r"'\d{4}-\d\d-\d\d'"
_COMPARED_WITH_DAY = re.compile(
    rf"(?:[<>=!]+|(?:not )?in \(|(?:not )?between {_DAY} and) {_DAY}"
)
_COMPARED_WITH_NUMBER = re.compile(r"(?:[<>=!]+|(?:not )?(?:in \(|between)) \d")
_ORDERED_BY_DATE = re.compile(r"(?:[<>]=?|(?:not )?between) (?:'\d{4}-\d\d|date \()")
_DAY_WITH_T = re.compile(r"'\d{4}-\d\d-\d\dT[\d:%]*'")
_GIVES_DIGITS = {"strftime", "substr"}
# A quotient of one of these, such as a month's quarter, is meant to be whole.
_WANTS_WHOLE = {*_GIVES_DIGITS, "int", "integer", "unixepoch"}
_DEPTH_CHANGE = {"(": 1, ")": -1}
_AGGREGATES = {"sum", "avg", "total"}
_ARITHMETIC = {*"()+-*/,", "abs", "round", "coalesce", "ifnull", "distinct"}
_SIGNS = ("+", "-")
_NEGATIONS = ("not like", "not in", "not glob", "<>", "!=")


class Statement:
    """A SELECT as it was written, and as it was meant."""

    def __init__(self, sql: str, tables: Sequence[Table]) -> None:
        """Mend the slips."""
        self._tokens: list[str] = _TOKEN.findall(sql)
        self._words = [token.strip().lower() for token in self._tokens]
        self._columns = {
            column["name"].lower(): (column, table["row_count"])
            for table in reversed(tables)
            for column in table["columns"]
        }
        self._sums = [
            range(at, self._end_of_call(at))
            for at, word in enumerate(self._words)
            if word in ("sum", "total") and self._word(at + 1) == "("
        ]
        self._written: dict[str, str] = {}
        self.meant = "".join(map(self._mended, range(len(self._tokens))))

    def as_written(self, column: str) -> str:
        """Return the name of a result's column as the model wrote its expression."""
        for meant, written in self._written.items():
            column = column.replace(meant, written)
        return column

    def _word(self, at: int) -> str:
        return self._words[at] if 0 <= at < len(self._words) else ""

    def _mended(self, at: int) -> str:
        token = self._tokens[at]
        written = token.rstrip()
        if (meant := self._meaning(at, written)) == written:
            return token
        self._written[meant] = written
        return meant + token[len(written) :]

    def _meaning(self, at: int, written: str) -> str:
        word, following = self._words[at], " ".join(self._words[at + 1 : at + 7])
        if word == "/" and _WANTS_WHOLE.isdisjoint(self._operand_before(at)):
            return "*1.0/"  # 7/2 would be 3.
        if word == ")" and _COMPARED_WITH_NUMBER.match(following):
            # The text '2026' would be greater than any number.
            *_, function = self._operand_before(at + 1) or [""]
            return ")+0.0" if function in _GIVES_DIGITS else written
        if self._word(at + 1) == "(":
            # The sum of no debits is NULL, and so would be the credits less that.
            end = self._end_of_call(at)
            is_term = self._word(end + 1) in _SIGNS or (
                self._word(at - 1) in _SIGNS and self._word(at - 2) == ")"
            )
            return "total/**/" if word == "sum" and is_term else written
        if _DAY_WITH_T.fullmatch(written) and any(
            column["type"] == "datetime" for column, _ in self._columns.values()
        ):
            return written.replace("T", " ")  # Times are stored with a space.
        if self._is_name_as_text(at):
            return quoted(written[1:-1])  # sum('Amount') would be 0.
        if _bare(word) in self._columns:
            column, _ = self._columns[_bare(word)]
            if column["type"] == "datetime" and _COMPARED_WITH_DAY.match(following):
                return f"date( {written} )"  # A range would lose its last day.
            if column["type"] == "text" and following.startswith(_NEGATIONS):
                return f"ifnull({written},'')"  # NULL != 'Rent' would drop the row.
            if self._is_blank_for_zero(at):
                return f"ifnull({written},0.0)"
        return written

    def _is_name_as_text(self, at: int) -> bool:
        word = self._words[at]
        return (
            word[0] == "'"
            and word[1:-1] in self._columns
            and self._word(at - 2) in (*_AGGREGATES, "min", "max", "abs")
            and (self._word(at - 1), self._word(at + 1)) == ("(", ")")
        )

    def _is_blank_for_zero(self, at: int) -> bool:
        """Return whether a column's empty cells would void a sum with its neighbour.

        A reading that is missing from `End - Start` is no zero. A debit beside a credit
        is, and these are known by never both being filled.
        """
        column, rows = self._columns[_bare(self._words[at])]
        for step in (-1, 1):
            sign = self._word(at + step)
            other, _ = self._columns.get(_bare(self._word(at + 2 * step)), (None, 0))
            if not (other and sign in _SIGNS and column["type"] in ("number", "empty")):
                continue
            if column["empty"] + other["empty"] >= rows or (
                sign == "+" and any(at in one for one in self._sums)
            ):
                return column["empty"] > 0
        return False

    def _operand_before(self, end: int) -> list[str]:
        """Return the words of the name, call or bracket before a token, last first."""
        words: list[str] = []
        depth = 0
        for word in reversed(self._words[:end]):
            depth -= _DEPTH_CHANGE.get(word, 0)
            if word in _AGGREGATES or word == "count":
                break
            words.append(word)
            if depth <= 0 and word != "(":
                break
        return words

    def _end_of_call(self, start: int) -> int:
        depth = 0
        for at in range(start + 1, len(self._words)):
            depth += _DEPTH_CHANGE.get(self._words[at], 0)
            if not depth:
                return at
        return len(self._words)

    def added_columns(self) -> Iterator[str]:
        """Yield the names, in lower case, that a sum or mean takes as they are."""
        for start, word in enumerate(self._words):
            if word in _AGGREGATES and self._word(start + 1) == "(":
                inside = [
                    at
                    for at in range(start + 1, self._end_of_call(start))
                    if self._words[at] not in _ARITHMETIC
                ]
                # With a condition or a function inside, text may be just what is meant.
                is_plain = not any(
                    self._word(at + 1) == "("
                    or self._words[at] in ("case", "like", "is", "in")
                    or self._words[at][0] in "<>=!"
                    for at in inside
                )
                yield from (
                    _bare(self._words[at])
                    for at in inside
                    if is_plain
                    or (
                        self._word(at - 1) in ("then", "else")
                        and self._word(at + 1) in ("when", "else", "end")
                    )
                )

    def dated_columns(self) -> Iterator[str]:
        """Yield the names, in lower case, that are taken for ISO dates."""
        for at, word in enumerate(self._words):
            if _ORDERED_BY_DATE.match(" ".join(self._words[at + 1 : at + 5])) or (
                self._word(at + 1) == ")"
                and (self._word(at - 4), self._word(at - 1)) == ("strftime", ",")
                and "%Y" in self._tokens[at - 2]
            ):
                yield _bare(word)

    def skips_empty(self, name: str) -> bool:
        """Return whether a calculation gives NULL where a column is empty."""
        return any(
            _bare(word) == name.lower()
            and (self._word(at - 1) in _SIGNS or self._word(at + 1) in _SIGNS)
            and not self._is_blank_for_zero(at)
            for at, word in enumerate(self._words)
        )

    def literals(self) -> list[str]:
        """Return the numbers that are written in it."""
        return [word for word in self._words if _NUMBER.fullmatch(word)]


def _bare(word: str) -> str:
    """Return a column's name without its table and its quotes."""
    name = re.sub(r"^\w+\.", "", word)
    return name[1:-1].replace('""', '"') if name.startswith(('"', "`", "[")) else name
