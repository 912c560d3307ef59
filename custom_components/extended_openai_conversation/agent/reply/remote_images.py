"""Turn remote images in a streamed reply into plain text.

Assist loads the images in a reply, so a poisoned document could have the model
send data out in an image's address. Assist never loads `<style>` or `<svg>`, and
shows code as it is.
"""

import re

_MEDIA_TAGS = ("picture", "source", "video", "audio", "track", "object", "link")
_TAGS = ("img", "image", "iframe", "embed", "ha-qr-code", *_MEDIA_TAGS)
_TAG = rf"<(?:{'|'.join(_TAGS)})(?![a-z0-9-])"
_OPENER = re.compile(rf"!\[|{_TAG}", re.IGNORECASE | re.ASCII)
_OPENER_OR_CODE = re.compile(rf"`|{_OPENER.pattern}", _OPENER.flags)
_STARTS = {"!"} | {f"<{tag}"[:end] for tag in _TAGS for end in range(1, len(tag) + 2)}
_LONGEST = max(map(len, _STARTS))

_LOCAL = r"/(?!/)[\w./~%?=&:+-]*"
# A picture from Home Assistant itself, or a placeholder such as <link>
_HARMLESS = re.compile(
    rf'!\[[\w ,.-]*\]\({_LOCAL}\)|<img src="{_LOCAL}"(?: alt="[\w ,.-]*")? ?/?>'
    rf"|<(?:{'|'.join(_MEDIA_TAGS)})>"
)
_IMAGE = re.compile(
    rf"!\[(?P<alt>[^\[\]<>]*)\]\((?:[^()]|\([^()]*\))*\)|{_TAG}[^<>]*>", re.IGNORECASE
)
_UNFINISHED = re.compile(
    rf"!\[[^\[\]<>]*(?:\](?:\((?:[^()]|\([^()]*\))*(?:\([^()]*)?)?)?|{_TAG}[^<>]*",
    re.IGNORECASE,
)
_ALT = re.compile(r"""\balt=["']([^\[\]"']*)""", re.IGNORECASE)
_MAX_IMAGE_CHARS = 2048  # Speech waits while an image is being held back.

_CODE = re.compile(r"`[^`|\r\n]+`(?!`)|```\w*\n(?:(?!```).)*\n```(?![^\n])", re.DOTALL)
_UNFINISHED_CODE = re.compile(
    r"`[^`|\r\n]*`?|```\w*(?:\n(?:(?!```).)*(?:```)?)?", re.DOTALL
)
_MAX_CODE_CHARS = 8192
_BEFORE_SPAN = re.compile(r"""(?:\A|[ \n])[(*"']{0,3}\Z""")
# After these, a backtick may be part of a link, of HTML or of other code. A whole tag
# in the middle of a line is harmless.
_DOUBT = re.compile(r"[`\[]|~~~|(?<![^\W\d_])(?<![^\W\d_] )<|<(?!/?\w+>)")
_PLACE_OF_CODE = "c"

type _Taken = tuple[str, int]
"""What to show, and how many characters it stands for."""


class RemoteImageFilter:
    """Passes text on as soon as it cannot be part of an image."""

    def __init__(self) -> None:
        """Start with nothing held back."""
        self._held = ""
        self._prose = ""
        """What has been passed on, without the text that is certainly code."""

    def feed(self, text: str) -> str:
        """Return the text that is now safe to show."""
        return self._filter(self._held + text, final=False)

    def finish(self, *, more_follows: bool) -> str:
        """Return the rest of a message."""
        text = self._filter(self._held, final=True)
        # Assist may show the next message on its own, or joined to this one.
        if self._prose:
            self._prose += "`" if text.endswith("`") else "\n-"
        # The next message must not be able to complete an opener or undo code.
        if more_follows and (_unsure_tail(text) or text.endswith("`")):
            return f"{text}\n" if text.endswith("```") else f"{text} "
        return text

    def _filter(self, text: str, *, final: bool) -> str:
        safe, position = [], 0
        end = len(text) - (0 if final else _unsure_tail(text))
        while (found := _OPENER_OR_CODE.search(text, position)) and found.start() < end:
            safe.append(text[position : found.start()])
            self._prose += safe[-1]
            position = found.start()
            take = self._take_code if found[0] == "`" else self._take_image
            if (taken := take(text, position, final=final)) is None:
                end = position
                break
            shown, length = taken
            safe.append(shown)
            position += length
        end = max(position, end)
        self._held = text[end:]
        self._prose += text[position:end]
        return "".join(safe) + text[position:end]

    def _take_image(self, text: str, start: int, *, final: bool) -> _Taken | None:
        window = text[start : start + _MAX_IMAGE_CHARS]
        if image := _HARMLESS.match(window):
            shown = image[0]
        elif image := _IMAGE.match(window):
            alt = image["alt"] or next(iter(_ALT.findall(image[0])), "")
            shown = f"({alt.strip() or 'image'})"
        elif (
            not final
            and len(window) < _MAX_IMAGE_CHARS
            and _UNFINISHED.fullmatch(window)
        ):
            return None
        else:
            # A space disarms any other form, and cannot make a new opener.
            shown = f"{text[start]} "
        self._prose += shown
        return shown, image.end() if image else 1

    def _take_code(self, text: str, start: int, *, final: bool) -> _Taken | None:
        """Pass code on whole, if no reader of Markdown could take it for more."""
        window = text[start : start + _MAX_CODE_CHARS]
        if not _DOUBT.search(self._prose):
            is_open = len(window) < _MAX_CODE_CHARS and not final
            if is_open and _UNFINISHED_CODE.fullmatch(window):
                return None
            code = _CODE.match(window)
            if code and code.end() < _MAX_CODE_CHARS and self._stays_code(code[0]):
                self._prose += _PLACE_OF_CODE
                return code[0], code.end()
        self._prose += "`"
        return "`", 1

    def _stays_code(self, code: str) -> bool:
        if code.startswith("```"):
            return self._prose[-1:] in ("", "\n")
        # A mark in the span could close emphasis that began before it.
        return _BEFORE_SPAN.search(self._prose[-5:]) is not None and not any(
            mark in code and mark in self._prose for mark in "*_~"
        )


def _unsure_tail(text: str) -> int:
    """Return how many of the last characters may begin an image."""
    if text.endswith("!"):
        return 1
    start = text.rfind("<", -_LONGEST)
    return len(text) - start if start >= 0 and text[start:].lower() in _STARTS else 0
