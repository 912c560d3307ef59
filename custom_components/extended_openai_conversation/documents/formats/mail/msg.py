"""Mail as Outlook saves it: MAPI properties in a compound file."""

from datetime import UTC, datetime, timedelta
from email.parser import HeaderParser
from email.utils import format_datetime
import locale
import struct
from typing import BinaryIO

from compressed_rtf import decompress  # type: ignore[import-untyped]
from olefile import OleFileIO  # type: ignore[import-untyped]

from ...model import DocumentError
from ...output import Output
from ...text import codec_of, decode
from ..blocks import Block
from ..rtf import rtf_blocks
from .message import AttachedFile, Mail, body_blocks, encrypted, write_mail
from .smime import signed_content
from .versions import fullest

MAX_DEPTH = 20

# Property ids, from [MS-OXPROPS].
_MESSAGE_CLASS = 0x001A
_SUBJECT = 0x0037
_TRANSPORT_HEADERS = 0x007D
_TIMES = (0x0039, 0x0E06)
_SENDERS = ((0x0042, 0x5D02, 0x0065), (0x0C1A, 0x5D01, 0x0C1F))
_RECIPIENT = (0x3001, 0x39FE, 0x3003)
_RECIPIENT_TYPE = 0x0C15
_DISPLAY_TO = 0x0E04
_DISPLAY_CC = 0x0E03
_DISPLAY_BCC = 0x0E02
_BODY = 0x1000
_RTF = 0x1009
_HTML = 0x1013
_ATTACHMENT_DATA = 0x3701
_ATTACHMENT_NAMES = (0x3707, 0x3704, 0x3001)
_ATTACHMENT_TYPE = 0x370E
_INTERNET_CODE_PAGE = 0x3FDE
_LOCALE = 0x3FF1
_CODE_PAGE = 0x3FFD

_PROPERTIES = "__properties_version1.0"
_EMBEDDED = "__substg1.0_3701000D"
_INCOMPLETE = "the message is incomplete"
_EPOCH = datetime(1601, 1, 1, tzinfo=UTC)

_UTF8 = 65001
_CHARSETS = {
    932: "shift_jis",
    936: "gbk",
    949: "euc-kr",
    950: "big5",
    20866: "koi8-r",
    21866: "koi8-u",
    50220: "iso-2022-jp",
    50221: "iso-2022-jp",
    51932: "euc-jp",
    51949: "euc-kr",
    54936: "gb18030",
    **{28590 + part: f"iso-8859-{part}" for part in range(1, 16)},
}
# The code page that Windows uses for a locale or a language.
_LANGUAGES = {
    874: "th",
    932: "ja",
    936: "zh",
    949: "ko",
    950: "zh_TW zh_HK zh_MO",
    1250: "bs cs hr hu pl ro sk sl sq",
    1251: "be bg kk ky mk mn ru tt uk",
    1252: "af ca da de en es eu fi fr ga gl id is it ms nb nl nn pt sv",
    1253: "el",
    1254: "tr",
    1255: "he",
    1256: "ar fa ur",
    1257: "et lt lv",
    1258: "vi",
}


def _charset(code_page: int) -> str | None:
    if code_page == _UTF8:
        return "utf-8"
    label = _CHARSETS.get(code_page, f"windows-{code_page}")
    return label if codec_of(label) else None


def _locale_charset(identifier: int) -> str | None:
    name = locale.windows_locale.get(identifier, "")
    pages = {key: page for page, keys in _LANGUAGES.items() for key in keys.split()}
    return _charset(pages.get(name) or pages.get(name.partition("_")[0], 0))


class _Storage:
    """The properties of a message, a recipient or an attachment."""

    def __init__(
        self,
        ole: OleFileIO,
        path: list[str],
        header: int,
        country: str | None,
        charset: str | None = None,
    ) -> None:
        """Read the values of fixed size, which follow a header of so many bytes."""
        self.ole = ole
        self.path = path
        self.country = country
        table = self._stream(_PROPERTIES)[header:]
        self.numbers: dict[int, int] = {
            key: value & 0xFFFFFFFF if kind == 3 else value
            for kind, key, value in struct.iter_unpack(
                "<HH4xQ", table[: len(table) // 16 * 16]
            )
        }
        self.charset = (
            _charset(self.numbers.get(_CODE_PAGE, 0))
            or _locale_charset(self.numbers.get(_LOCALE, 0))
            or charset
        )

    def _stream(self, name: str) -> bytes:
        path = [*self.path, name]
        if not self.ole.exists(path):
            return b""
        data: bytes = self.ole.openstream(path).read()
        if len(data) < self.ole.get_size(path):
            raise DocumentError("damaged_file", _INCOMPLETE)
        return data

    def binary(self, key: int) -> bytes:
        return self._stream(f"__substg1.0_{key:04X}0102")

    def text(self, *keys: int) -> str:
        """Return the first of these properties that has a value."""
        for key in keys:
            if data := self._stream(f"__substg1.0_{key:04X}001F"):
                return data.decode("utf-16-le", "replace").rstrip("\0")
            if data := self._stream(f"__substg1.0_{key:04X}001E").rstrip(b"\0"):
                return decode(data, self.charset, self.country)
        return ""

    def person(self, name_key: int, *address_keys: int) -> str:
        """Return a name and address, without Exchange's internal form of one."""
        name = self.text(name_key)
        addresses = map(self.text, address_keys)
        address = next((a for a in addresses if "@" in a and a[0] != "/"), "")
        name = name.removesuffix(f"<{address}>").strip()
        if address and name.strip("'") not in ("", address):
            return f"{name} <{address}>"
        return address or name

    def children(self, prefix: str) -> list[_Storage]:
        entry = self.ole.root
        for name in self.path:
            entry = entry.kids_dict[name.lower()]
        return [
            _Storage(self.ole, [*self.path, kid.name], 8, self.country, self.charset)
            for kid in entry.kids
            if kid.name.startswith(prefix)
        ]


def extract(file: BinaryIO, out: Output) -> None:
    """Write a mail and keep its attachments."""
    try:
        with OleFileIO(file) as ole:
            if not ole.exists(_PROPERTIES):
                raise DocumentError("damaged_file", _INCOMPLETE)
            mail = _read(_Storage(ole, [], 32, out.home.country))
    except (OSError, ValueError, struct.error) as err:
        raise DocumentError("damaged_file", _INCOMPLETE) from err
    write_mail(out, mail)


def _read(message: _Storage) -> Mail:
    if len(message.path) > MAX_DEPTH * 2:
        raise DocumentError("too_complex", "its forwarded messages nest too deeply")
    mail = Mail(_headers(message))
    attachments = message.children("__attach_")
    kind = message.text(_MESSAGE_CLASS).lower()
    if kind.endswith((".smime", ".multipartsigned")) and attachments:
        from .eml import read_mime  # noqa: PLC0415 - few messages need it

        data = attachments[0].binary(_ATTACHMENT_DATA)
        content = signed_content(data) if kind.endswith(".smime") else data
        signed = read_mime(content, message.country)
        return Mail(mail.headers, signed.body, signed.attachments)
    mail.body = _body(message)
    for item in attachments:
        path = [*item.path, _EMBEDDED]
        if item.ole.exists([*path, _PROPERTIES]):
            try:
                inner = _read(
                    _Storage(item.ole, path, 24, message.country, message.charset)
                )
            except DocumentError as err:
                inner = Mail(body=[f"[Not read: {err.reason}]"])
            mail.body += ["", "Attached message:", *inner.header_lines(), ""]
            mail.body += inner.body
            mail.attachments += inner.attachments
            continue
        name = item.text(*_ATTACHMENT_NAMES)
        if name.endswith(".rpmsg"):
            raise encrypted("Microsoft's rights management")
        mail.attachments.append(
            AttachedFile(
                name, item.text(_ATTACHMENT_TYPE), item.binary(_ATTACHMENT_DATA)
            )
        )
    return mail


def _headers(message: _Storage) -> dict[str, str]:
    recipients = message.children("__recip_")

    def listed(kind: int) -> str:
        return ", ".join(
            recipient.person(*_RECIPIENT)
            for recipient in recipients
            if recipient.numbers.get(_RECIPIENT_TYPE, 1) & 0xF == kind
        )

    senders = [message.person(*keys) for keys in _SENDERS]
    return {
        "From": max(senders, key=lambda sender: ("@" in sender, bool(sender))),
        "To": listed(1) or message.text(_DISPLAY_TO),
        "Cc": listed(2) or message.text(_DISPLAY_CC),
        "Bcc": listed(3) or message.text(_DISPLAY_BCC),
        "Date": _date(message),
        "Subject": message.text(_SUBJECT),
    }


def _date(message: _Storage) -> str:
    """Prefer the header as it was sent, which has the sender's time zone."""
    if date := HeaderParser().parsestr(message.text(_TRANSPORT_HEADERS))["Date"]:
        return str(date)
    for key in _TIMES:
        if 0 < (ticks := message.numbers.get(key, 0)) < 2**59:
            return format_datetime(_EPOCH + timedelta(microseconds=ticks // 10))
    return ""


def _body(message: _Storage) -> list[Block]:
    plain = body_blocks(message.text(_BODY), "plain")
    try:
        return fullest(plain, _formatted_body(message))
    except DocumentError as err:
        if not plain:
            raise
        return [*plain, f"[The formatted version was not read: {err.reason}]"]


def _formatted_body(message: _Storage) -> list[Block]:
    charset = _charset(message.numbers.get(_INTERNET_CODE_PAGE, 0))
    html = message.text(_HTML) or decode(
        message.binary(_HTML), charset, message.country
    )
    if blocks := body_blocks(html, "html"):
        return blocks
    if not (packed := message.binary(_RTF)):
        return []
    try:
        rtf = decompress(packed)
    except Exception as err:  # The library raises nothing more specific.
        raise DocumentError("damaged_file", "the body cannot be unpacked") from err
    return rtf_blocks(rtf)
