"""What the pool and its workers agree on.

A request is one frame of JSON, sent with its descriptors. A reply is a frame of JSON
and as many more frames as that announces. Each frame starts with its length.
"""

from struct import Struct

LENGTH = Struct("!I")

MAX_MEMORY_BYTES = 2**30
MAX_MEMORY = "1 GB"
MAX_SECONDS = 120
MAX_PICTURE_BYTES = 3_500_000
MAX_OUTLINE_BYTES = 16_000_000
"""For all that an extraction notes besides its text."""
