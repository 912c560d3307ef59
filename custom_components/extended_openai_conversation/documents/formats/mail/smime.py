"""Mail that S/MIME has wrapped. No signature is checked."""

from ...model import DocumentError
from .message import encrypted

_SIGNED_DATA = bytes.fromhex("06092a864886f70d010702")
_DATA = bytes.fromhex("06092a864886f70d010701")
_OCTET_STRING = 0x04
_CONSTRUCTED = 0x20
_END_MARK = b"\0\0"


def signed_content(envelope: bytes) -> bytes:
    """Return the message inside a signature (RFC 5652, section 5)."""
    if _SIGNED_DATA not in envelope[:32]:
        raise encrypted("S/MIME")
    try:
        return _octets(envelope, envelope.index(_DATA) + len(_DATA))[0]
    except (IndexError, ValueError) as err:
        raise DocumentError("damaged_file", "its signed content is missing") from err


def _octets(data: bytes, position: int) -> tuple[bytes, int]:
    """Return the strings in the BER value at a position, and where it ends."""
    tag, size = data[position], data[position + 1]
    position += 2
    open_ended = size == 0x80
    if size >= 0x80:
        start, position = position, position + size - 0x80
        size = int.from_bytes(data[start:position])
    end = position + size
    if not tag & _CONSTRUCTED:
        if tag != _OCTET_STRING or end > len(data):
            raise ValueError
        return data[position:end], end
    pieces = []
    while data[position] if open_ended else position < end:
        piece, position = _octets(data, position)
        pieces.append(piece)
    if open_ended:
        position += len(_END_MARK)
    return b"".join(pieces), position
