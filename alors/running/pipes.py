"""Messages between alors, a supervisor and its worker. All three are the same Python, so `marshal` serves."""

import marshal
import os
from typing import Any

_LENGTH_BYTES = 4


def send(pipe: int, message: Any) -> None:
    content = marshal.dumps(message)
    write_all(pipe, len(content).to_bytes(_LENGTH_BYTES) + content)


def receive(pipe: int) -> Any:
    """The next message. Raise EOFError if the other side is gone."""
    length = int.from_bytes(_read_exactly(pipe, _LENGTH_BYTES))
    return marshal.loads(_read_exactly(pipe, length))


def write_all(descriptor: int, content: bytes) -> None:
    rest = memoryview(content)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


def close_others(*kept: int) -> None:
    """Close what a forked process has inherited, apart from the standard streams and these descriptors."""
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        if descriptor > 2 and descriptor not in kept:
            os.closerange(descriptor, descriptor + 1)  # Unlike `close`, it allows for the listing's own descriptor.


def _read_exactly(pipe: int, length: int) -> bytes:
    content = b""
    while len(content) < length:
        if not (more := os.read(pipe, length - len(content))):
            raise EOFError
        content += more
    return content
