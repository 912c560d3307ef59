"""What the pool and its workers agree on.

A request is one frame of JSON, sent with its descriptors. A reply is a frame of JSON
and as many more frames as that announces. Each frame starts with its length.
"""

from struct import Struct
from typing import Any, NamedTuple

LENGTH = Struct("!I")

MB = 10**6
MAX_DESCRIPTORS = 250
MAX_PICTURE_BYTES = 3_500_000
USUAL_MEMORY = 200 * MB
"""What nearly every job gets by with."""

type JobResult = tuple[dict[str, Any], list[bytes]]


class Job(NamedTuple):
    """A kind of work: a function in `documents/`, and its limits.

    The function gets the descriptors and then the arguments by name, and returns a
    Reply. When memory is short it may be ended and started again, so it has to write
    any output from the beginning.
    """

    function: str
    """Such as `worker.jobs:render`."""
    seconds: float = 120
    reply_bytes: int = 16 * MB
    memory: int = USUAL_MEMORY
    """What is set aside before it starts. It gets more as it grows."""
    unused_addresses: int = 300 * MB
    """How much its libraries may map without ever touching it."""


class Setup(NamedTuple):
    """What is fixed for the life of a worker."""

    niceness: int
    address_space: int
    readable: tuple[str, ...]
    writable: tuple[str, ...]
