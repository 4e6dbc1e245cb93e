"""The plugin behind `narwhals.from_native(frame)`, which gives a lazy frame.

Narwhals and the DataFrames both follow Polars, so most of its calls are passed on by their names.
"""

from __future__ import annotations

from typing import Any

import thresher
from thresher.integrations.narwhals.frames import Namespace

NATIVE_PACKAGE = "thresher"


def is_native(native_object: object) -> bool:
    return isinstance(native_object, thresher.DataFrame)


def __narwhals_namespace__(version: Any) -> Namespace:
    return Namespace(version)
