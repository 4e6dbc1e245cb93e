"""The threads that answer a query's calls of a Python function."""

from __future__ import annotations

import atexit
import functools
import itertools
import os
import threading
import time
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from thresher import _engine
from thresher._arrow import is_instance
from thresher._execution import execute
from thresher._extras import require_pyarrow
from thresher._handle import default_handle
from thresher._nodes import Node, constant
from thresher._query import Query
from thresher._types import DataType, empty_stream, sql_type
from thresher.errors import ConversionError, InvalidInputError

if TYPE_CHECKING:
    import pyarrow

#: How long the end of the program waits for calls that are still running.
_SECONDS_TO_FINISH = 1.0

_lock = threading.Lock()
_numbers: defaultdict[str, Iterator[int]] = defaultdict(lambda: itertools.count(1))
#: Each thread that is running, and the calls that it answers.
_threads: dict[threading.Thread, _engine.Calls] = {}
#: The definition of each function that is in use, by its name in the engine.
definitions: dict[str, Definition] = {}


@dataclass(frozen=True)
class Definition:
    """All that a process needs in order to compute a function."""

    name: str
    set_up: Callable[[], Callable[..., Any]]
    return_type: pyarrow.DataType
    batch_size: int = 16_384
    max_concurrency: int = 1
    num_cpus: float = 1
    num_gpus: float = 0

    def start(self) -> _engine.Function:
        with _lock:
            number = next(_numbers[self.name])
        name = f"python.{self.name}" + (f"#{number}" if number > 1 else "")
        sizes = self.batch_size, self.max_concurrency, self.num_cpus, self.num_gpus
        native = _engine.Function.make(name, empty_stream(self.return_type), *sizes)
        definitions[name] = self
        _Workers(native, self).start_thread()
        return native


class _Workers:
    """The threads of a function. They end when neither Python nor a query refers to the function any more."""

    def __init__(self, native: _engine.Function, definition: Definition) -> None:
        self._calls = native.calls()
        self._native_name = native.name()
        self._name = definition.name
        self._set_up = definition.set_up
        self._return_type = definition.return_type
        self._unstarted = definition.max_concurrency

    def start_thread(self) -> None:
        with _lock:
            if self._unstarted > 0:
                self._unstarted -= 1
                thread = threading.Thread(target=self._work, name=f"thresher {self._name}", daemon=True)
                thread.start()
                _threads[thread] = self._calls

    def _work(self) -> None:
        function = functools.cache(self._set_up)
        for count, call in enumerate(iter(self._calls.next, None)):
            try:
                # Each thread starts the next, so a function that is never called has only one.
                if count == 0:
                    self.start_thread()
                self._answer(call, function)
            except BaseException as error:
                call.fail(error, "".join(traceback.format_exception(error)).encode(errors="replace"))
        with _lock:
            del _threads[threading.current_thread()]
            definitions.pop(self._native_name, None)

    def _answer(self, call: _engine.Call, function: Callable[[], Callable[..., Any]]) -> None:
        import pyarrow

        start = time.perf_counter_ns()
        table = pyarrow.RecordBatchReader.from_stream(call).read_all()
        result = self._as_array(function()(*(column.combine_chunks() for column in table.columns)))
        if len(result) != table.num_rows:
            raise InvalidInputError(
                f"{self._name} was given {table.num_rows} rows, but returned {len(result)}"
            )
        call.answer(pyarrow.table({"value": result}).__arrow_c_stream__(), time.perf_counter_ns() - start)

    def _as_array(self, values: Any) -> pyarrow.Array | pyarrow.ChunkedArray:
        import pyarrow

        try:
            if is_instance(values, "polars", "Series"):
                values = values.to_arrow()
            if isinstance(values, pyarrow.Array | pyarrow.ChunkedArray):
                return values.cast(self._return_type)
            if isinstance(values, str | bytes):
                raise TypeError("it is one value, not one for each row")
            # The rows of a matrix are lists.
            return pyarrow.array(
                list(values) if getattr(values, "ndim", 1) > 1 else values, self._return_type
            )
        except (pyarrow.ArrowException, TypeError, OverflowError) as error:
            what = f"a {type(values).__name__} that is no array of {self._return_type}"
            raise ConversionError(f"{self._name} returned {what}: {error}") from None


def arrow_type(dtype: DataType) -> pyarrow.DataType:
    require_pyarrow("A Python function")
    if is_instance(dtype, "pyarrow", "DataType"):
        return dtype
    # The engine alone knows how its types map to Arrow's, so run a query that gives a NULL of this type.
    one_row = Query(default_handle(), _engine.parse(b"SELECT 1")[0], reads_catalog=False)
    return (
        execute(one_row.select([(Node("leaf", constant(None).cast(sql_type(dtype), False)), "value")]))
        .to_arrow()
        .schema.types[0]
    )


# A forked child inherits none of the threads.
os.register_at_fork(after_in_child=_threads.clear)


@atexit.register
def _stop_threads() -> None:
    """Stops the threads at exit: one that woke in the engine after finalization would abort the process."""
    with _lock:
        running = dict(_threads)
    for calls in running.values():
        calls.close()
    deadline = time.monotonic() + _SECONDS_TO_FINISH
    for thread in running:
        thread.join(deadline - time.monotonic())
