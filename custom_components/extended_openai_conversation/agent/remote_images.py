"""Turn remote images in a streamed reply into plain text.

Assist loads the images in a reply, so a poisoned document could have the model
send data out in an image's address.
"""

import re

_TAGS = (
    *("img", "image", "picture", "source", "video", "audio", "track", "svg"),
    *("iframe", "embed", "object", "link", "style", "ha-qr-code"),
)
_TAG = rf"<(?:{'|'.join(_TAGS)})(?![a-z0-9-])"
_OPENER = re.compile(rf"!\[|{_TAG}", re.IGNORECASE | re.ASCII)
_STARTS = {"!"} | {f"<{tag}"[:end] for tag in _TAGS for end in range(1, len(tag) + 2)}
_LONGEST = max(map(len, _STARTS))

_LOCAL = r"/(?!/)[\w./~%?=&:+-]*"
_LOCAL_IMAGE = re.compile(
    rf'!\[[\w ,.-]*\]\({_LOCAL}\)|<img src="{_LOCAL}"(?: alt="[\w ,.-]*")? ?/?>'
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


class RemoteImageFilter:
    """Passes text on as soon as it cannot be part of an image."""

    def __init__(self) -> None:
        """Start with nothing held back."""
        self._held = ""

    def feed(self, text: str) -> str:
        """Return the text that is now safe to show."""
        return self._filter(self._held + text, final=False)

    def finish(self, *, more_follows: bool) -> str:
        """Return the rest of a message."""
        text = self._filter(self._held, final=True)
        # The next message must not be able to complete an opener.
        return f"{text} " if more_follows and _unsure_tail(text) else text

    def _filter(self, text: str, *, final: bool) -> str:
        safe, position = [], 0
        end = len(text) - (0 if final else _unsure_tail(text))
        while (opener := _OPENER.search(text, position)) and opener.start() < end:
            start = opener.start()
            safe.append(text[position:start])
            window = text[start : start + _MAX_IMAGE_CHARS]
            if image := _LOCAL_IMAGE.match(window):
                safe.append(image[0])
            elif image := _IMAGE.match(window):
                alt = image["alt"] or next(iter(_ALT.findall(image[0])), "")
                safe.append(f"({alt.strip() or 'image'})")
            elif (
                not final
                and len(window) < _MAX_IMAGE_CHARS
                and _UNFINISHED.fullmatch(window)
            ):
                position = end = start
                break
            else:
                # A space disarms any other form, and cannot make a new opener.
                safe.append(f"{text[start]} ")
            position = start + (image.end() if image else 1)
        end = max(position, end)
        self._held = text[end:]
        return "".join(safe) + text[position:end]


def _unsure_tail(text: str) -> int:
    """Return how many of the last characters may begin an image."""
    if text.endswith("!"):
        return 1
    start = text.rfind("<", -_LONGEST)
    return len(text) - start if start >= 0 and text[start:].lower() in _STARTS else 0
