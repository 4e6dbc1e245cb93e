"""The adapter of a dbt profile with `type: thresher`."""

from pathlib import Path

from dbt.adapters.base import AdapterPlugin

from dbt.adapters.thresher.adapter import ThresherAdapter
from dbt.adapters.thresher.connections import ThresherCredentials

Plugin = AdapterPlugin(
    adapter=ThresherAdapter,
    credentials=ThresherCredentials,
    include_path=str(Path(__file__).parents[2] / "include" / "thresher"),
)
