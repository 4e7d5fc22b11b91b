"""The messages between a process and its worker: a length, then a pickle."""

import pickle
from typing import IO, Any, Final

_LENGTH_BYTES: Final = 8


def send(stream: IO[bytes], message: object) -> None:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    stream.write(len(data).to_bytes(_LENGTH_BYTES))
    stream.write(data)
    stream.flush()


def receive(stream: IO[bytes]) -> Any:
    """The next message. Raises EOFError if the other end is gone."""
    header = stream.read(_LENGTH_BYTES)
    data = stream.read(size := int.from_bytes(header))
    if len(header) < _LENGTH_BYTES or len(data) < size:
        raise EOFError
    return pickle.loads(data)
