"""The dialect as programs use it. SQLAlchemy's own suite is in sqlalchemy_suite."""

import datetime as dt
from decimal import Decimal

import pandas as pd
import pytest
import sqlalchemy as sa
from IPython.core.interactiveshell import InteractiveShell
from sqlalchemy import orm
from sqlalchemy.dialects.postgresql import insert


class Base(orm.DeclarativeBase):
    pass


class Order(Base):
    __tablename__ = "order"
    id: orm.Mapped[int] = orm.mapped_column(primary_key=True)
    total: orm.Mapped[Decimal]
    weight: orm.Mapped[float]
    wait: orm.Mapped[dt.timedelta]


VALUES = {"total": Decimal("1.23456"), "weight": 0.1, "wait": dt.timedelta(days=1, seconds=2)}


@pytest.fixture(params=["memory", "file"])
def engine(request, tmp_path):
    engine = sa.create_engine(
        f"thresher:///{':memory:' if request.param == 'memory' else tmp_path / 'a.thresher'}"
    )
    Base.metadata.create_all(engine)
    yield engine
    engine.dispose()


def test_transactions_begin_implicitly(engine):
    with orm.Session(engine) as session, engine.connect() as other:
        session.add_all([Order(**VALUES), Order(**VALUES)])
        session.flush()
        assert other.scalar(sa.select(sa.func.count(Order.id))) == 0
        session.commit()
        session.execute(sa.delete(Order))
        session.rollback()
        rows = session.execute(sa.select(Order.__table__).order_by(Order.id)).mappings().all()
    assert rows == [{"id": 1} | VALUES, {"id": 2} | VALUES]


def test_upsert(engine):
    statement = (
        insert(Order).values(id=1, **VALUES).on_conflict_do_update(index_elements=["id"], set_={"weight": 2})
    )
    with engine.begin() as connection:
        assert [connection.scalar(statement.returning(Order.weight)) for _ in range(2)] == [0.1, 2]


def test_pandas(engine):
    frame = pd.DataFrame({"n": [1, 2], "a%b ?": ["x", "y"]})
    for mode in ("fail", "replace"):
        frame.to_sql("it's", engine, index=False, if_exists=mode)
    pd.testing.assert_frame_equal(pd.read_sql_table("it's", engine), frame)


def test_jupysql(capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setenv("PLOOMBER_STATS_ENABLED", "false")
    monkeypatch.setenv("PLOOMBER_VERSION_CHECK_DISABLED", "true")
    shell = InteractiveShell()
    shell.run_line_magic("load_ext", "sql")
    for line in ["thresher:///:memory:", "CREATE TABLE t (n INT)", "INSERT INTO t VALUES (1), (2)"]:
        repr(shell.run_line_magic("sql", line))
    assert list(shell.run_line_magic("sql", "SELECT sum(n) FROM t")) == [(3,)]
    assert "error" not in "".join(capsys.readouterr()).lower()
