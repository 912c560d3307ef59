"""Write Outlook messages: MAPI properties in a compound file."""

import struct

SECTOR = 4096
END, FREE, FAT = 0xFFFFFFFE, 0xFFFFFFFF, 0xFFFFFFFD


def properties(values, header=8, codec=None):
    """Return the streams for properties, with 8-bit strings if there is a codec."""
    streams, table = {}, bytes(header)
    for key, value in values.items():
        name = f"__substg1.0_{key:04X}"
        if isinstance(value, int):
            table += struct.pack("<HH4xQ", 3 if value < 2**32 else 0x40, key, value)
        elif isinstance(value, dict):
            streams[f"{name}000D"] = value
        elif isinstance(value, bytes):
            streams[f"{name}0102"] = value
        else:
            kind = "001E" if codec else "001F"
            streams[name + kind] = value.encode(codec or "utf-16-le")
    return streams | {"__properties_version1.0": table}


def message(values, recipients=(), attachments=(), header=32, codec=None):
    """Return the storages of a message. An embedded one has a header of 24."""
    tree = properties(values, header, codec)
    for kind, items in (("recip", recipients), ("attach", attachments)):
        for index, item in enumerate(items):
            tree[f"__{kind}_version1.0_#{index:08X}"] = properties(item, codec=codec)
    return tree


def msg(*args, **options):
    """Return a message as a file."""
    return compound(message(*args, **options))


def compound(tree):
    """Return a compound file. Each stream must be under 4,096 bytes."""
    entries, small, small_chain = [], bytearray(), []

    def add(name, content, sibling):
        index = len(entries)
        entries.append(None)
        child, start, size = FREE, END, 0
        if isinstance(content, dict):
            for item in content.items():
                child = add(*item, child)
        elif size := len(content):
            start, count = len(small_chain), -(-size // 64)
            small.extend(content.ljust(count * 64, b"\0"))
            small_chain.extend([*range(start + 1, start + count), END])
        kind = 5 if not index else 1 if isinstance(content, dict) else 2
        label = f"{name}\0".encode("utf-16-le")
        entries[index] = [label, len(label), kind, 1, FREE, sibling, child, start, size]
        return index

    add("Root Entry", tree, FREE)
    chain, sectors = [FAT], bytearray()

    def store(data):
        start, count = len(chain), -(-len(data) // SECTOR)
        chain.extend([*range(start + 1, start + count), END])
        sectors.extend(data.ljust(count * SECTOR, b"\0"))
        return start

    def table(numbers):
        return struct.pack(f"<{len(numbers)}I", *numbers).ljust(SECTOR, b"\xff")

    entries[0][-2:] = store(small), len(small)
    small_table = store(table(small_chain))
    directory = store(b"".join(struct.pack("<64sHBB3I36xIQ", *e) for e in entries))
    head = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H6x10I",
        *(0x3E, 4, 0xFFFE, 12, 6),
        *(1, 1, directory, 0, SECTOR, small_table, 1, END, 0, 0),
    )
    return head.ljust(512, b"\xff").ljust(SECTOR, b"\0") + table(chain) + bytes(sectors)
