"""The integration files of Apache Arrow come back whole, and each of their columns is a key."""

from collections import Counter
from pathlib import Path

import pyarrow as pa
import pytest

FILES = sorted((Path(__file__).resolve().parents[3] / "shared" / "data" / "arrow").glob("*.arrow_file"))


def values(table, index):
    """Exact and hashable. Times are read as numbers, since Python's own cover too few of them."""
    arrow_type = table.schema[index].type
    if pa.types.is_temporal(arrow_type) and arrow_type.bit_width <= 64:
        number = pa.struct([("x", f"int{arrow_type.bit_width}")])
        batches = table.select([index]).to_batches()
        return [
            row and row["x"] for batch in batches for row in batch.to_struct_array().view(number).to_pylist()
        ]
    return [repr(value) for value in table.column(index).to_pylist()]


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_file_comes_back_and_groups_by_each_column(con, path):
    table = pa.ipc.open_file(path).read_all()
    con.register("t", table)
    result = con.sql("FROM t").to_arrow()
    result.validate(full=True)
    assert result.num_columns == table.num_columns
    for index, name in enumerate(result.column_names):
        expected = values(table, index)
        assert values(result, index) == expected, name
        groups = con.sql(f'SELECT "{name}", count(*) FROM t GROUP BY 1').to_arrow()
        assert sorted(zip(values(groups, 0), groups[1].to_pylist(), strict=True), key=repr) == sorted(
            Counter(expected).items(), key=repr
        ), name
