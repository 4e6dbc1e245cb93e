"""How data enters the engine: as a stream of the Arrow PyCapsule interface."""

from typing import Protocol

from thresher.errors import InvalidInputError


class ArrowStreamable(Protocol):
    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...


def stream_of(data: ArrowStreamable, purpose: str) -> object:
    """The capsule of a stream of `data`. `purpose` is a verb, for the message if there is none."""
    if not hasattr(data, "__arrow_c_stream__"):
        raise InvalidInputError(f"Cannot {purpose} a {type(data).__name__}: it has no __arrow_c_stream__")
    return data.__arrow_c_stream__()
