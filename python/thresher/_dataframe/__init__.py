"""Lazy DataFrames: the public methods, which hand their work to functions over a `Query`.

Each family of methods is a module, whose class extends that of the family before it.
"""

from thresher._dataframe.frame import DataFrame, concat, select
from thresher._dataframe.groups import GroupBy

__all__ = ["DataFrame", "GroupBy", "concat", "select"]
