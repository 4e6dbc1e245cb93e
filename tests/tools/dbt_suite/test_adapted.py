"""The tests that dbt-tests-adapter has only as base classes, and those that expect PostgreSQL's spellings.

A class here takes the place of the suite's own of that name.
"""

from pathlib import Path

import pytest
from dbt.tests.adapter.basic import expected_catalog as catalogs
from dbt.tests.adapter.basic import test_docs_generate as docs
from dbt.tests.adapter.constraints import test_constraints as constraints
from dbt.tests.adapter.dbt_show import test_dbt_show as show
from dbt.tests.adapter.hooks import test_model_hooks as model_hooks
from dbt.tests.adapter.hooks import test_run_hooks as run_hooks
from dbt.tests.adapter.incremental import test_incremental_merge_exclude_columns as merging
from dbt.tests.adapter.incremental import test_incremental_microbatch as microbatch
from dbt.tests.adapter.sample_mode import fixtures as sampled
from dbt.tests.adapter.sample_mode import test_sample_mode as sampling
from dbt.tests.adapter.simple_copy import test_copy_uppercase as uppercase
from dbt.tests.adapter.simple_seed import fixtures as seed_fixtures
from dbt.tests.adapter.simple_seed import test_seed_type_override as seed_types
from dbt.tests.adapter.simple_snapshot import test_ephemeral_snapshot_hard_deletes as hard_deletes
from dbt.tests.adapter.utils import fixture_get_intervals_between as interval_fixtures
from dbt.tests.adapter.utils import test_get_intervals_between as intervals
from dbt.tests.adapter.utils import test_timestamps as timestamps

fixture = pytest.fixture(scope="class")


class TestMergeExcludeColumns(merging.BaseMergeExcludeColumns):
    pass


class TestHardDeletes(hard_deletes.BaseSnapshotEphemeralHardDeletes):
    pass


class TestMicrobatch(microbatch.BaseMicrobatch):
    @fixture
    def input_model_sql(self):
        return microbatch._input_model_sql.replace("-0'", "'")

    @fixture
    def insert_two_rows_sql(self, project):
        return f"insert into {project.test_schema}.input_model values (4, '2020-01-04'), (5, '2020-01-05')"


class TestSampleMode(sampling.BaseSampleModeTest):
    @fixture
    def input_model_sql(self):
        return sampled.input_model_sql.replace("-0'", "'")


class TestSimpleCopyUppercase(uppercase.BaseSimpleCopyUppercase):
    @fixture
    def dbt_profile_target(self, tmp_path_factory):
        return {"type": "thresher", "path": str(tmp_path_factory.mktemp("database") / "DBT.thresher")}


class TestGetIntervalsBetween(intervals.BaseGetIntervalsBetween):
    @fixture
    def models(self):
        sql = interval_fixtures.models__test_get_intervals_between_sql
        return {
            "test_get_intervals_between.yml": interval_fixtures.models__test_get_intervals_between_yml,
            "test_get_intervals_between.sql": sql.replace("09/", "2023-09-").replace("/2023", ""),
        }


class TestCurrentTimestamps(timestamps.BaseCurrentTimestamps):
    @fixture
    def expected_sql(self):
        return """select now() as current_timestamp,
            current_timestamp::timestamp as current_timestamp_in_utc_backcompat,
            current_timestamp::timestamp as current_timestamp_backcompat"""

    @fixture
    def expected_schema(self):
        return {
            "current_timestamp": "TIMESTAMP WITH TIME ZONE",
            "current_timestamp_in_utc_backcompat": "TIMESTAMP",
            "current_timestamp_backcompat": "TIMESTAMP",
        }


class TestSimpleSeedColumnOverride(seed_types.BaseSimpleSeedColumnOverride):
    @fixture
    def models(self):
        text = seed_fixtures.properties__schema_yml.replace(" without time zone", "")
        for name in ("date", "text", "integer", "boolean", "timestamp"):
            text = text.replace(f"type: {name}", "type: " + name.replace("text", "varchar").upper())
        return {"schema.yml": text}


class TestShowDoesNotHandleDoubleLimit(show.BaseShowDoesNotHandleDoubleLimit):
    DATABASE_ERROR_MESSAGE = 'Syntax error at "limit"'


CATALOG = {
    "role": None,
    "id_type": "INTEGER",
    "text_type": "VARCHAR",
    "time_type": "TIMESTAMP",
    "view_type": "VIEW",
    "table_type": "BASE TABLE",
    "model_stats": catalogs.no_stats(),
}


class TestDocsGenerate(docs.BaseDocsGenerate):
    @fixture
    def expected_catalog(self, project):
        return catalogs.base_expected_catalog(project, **CATALOG)


class TestDocsGenReferences(docs.BaseDocsGenReferences):
    @fixture
    def expected_catalog(self, project):
        return catalogs.expected_references_catalog(project, bigint_type="BIGINT", **CATALOG)


class OurTypes:
    @pytest.fixture
    def string_type(self):
        return "VARCHAR"

    @pytest.fixture
    def int_type(self):
        return "INTEGER"

    @pytest.fixture
    def data_types(self):
        names = ["INTEGER", "VARCHAR", "BOOLEAN", "TIMESTAMP", "INTEGER[]", "DECIMAL(9,2)", "JSON"]
        return [[f"null::{name}", name, name] for name in names]


class TestTableConstraintsColumnsEqual(OurTypes, constraints.BaseTableConstraintsColumnsEqual):
    pass


class TestViewConstraintsColumnsEqual(OurTypes, constraints.BaseViewConstraintsColumnsEqual):
    pass


class TestIncrementalConstraintsColumnsEqual(OurTypes, constraints.BaseIncrementalConstraintsColumnsEqual):
    pass


class OurMessage:
    @fixture
    def expected_error_messages(self):
        return ["NOT NULL constraint failed"]


class TestTableConstraintsRollback(OurMessage, constraints.BaseConstraintsRollback):
    pass


class TestIncrementalConstraintsRollback(OurMessage, constraints.BaseIncrementalConstraintsRollback):
    pass


def check_hook(context, state, project):
    """A file has no host and no user."""
    names = ["test_state", "target_name", "target_schema", "target_threads", "target_type"]
    assert [context[name] for name in names] == [state, "default", project.test_schema, 4, "thresher"]
    assert context["run_started_at"] and context["invocation_id"]


class HookData:
    @fixture
    def test_data_dir(self):
        return str(Path(model_hooks.__file__).with_name("data"))


class ModelHooks(HookData):
    def check_hooks(self, state, project, host, count=1):
        for context in self.get_ctx_vars(state, count=count, project=project):
            check_hook(context, state, project)


class TestPrePostModelHooks(ModelHooks, model_hooks.TestPrePostModelHooks):
    pass


class TestPrePostModelHooksUnderscores(ModelHooks, model_hooks.TestPrePostModelHooksUnderscores):
    pass


class TestHookRefs(ModelHooks, model_hooks.BaseHookRefs):
    pass


class TestPrePostModelHooksInConfig(ModelHooks, model_hooks.BasePrePostModelHooksInConfig):
    pass


class TestPrePostModelHooksInConfigWithCount(ModelHooks, model_hooks.BasePrePostModelHooksInConfigWithCount):
    pass


class TestPrePostModelHooksInConfigKwargs(ModelHooks, model_hooks.BasePrePostModelHooksInConfigKwargs):
    pass


class TestPrePostRunHooks(HookData, run_hooks.BasePrePostRunHooks):
    def check_hooks(self, state, project, host):
        check_hook(self.get_ctx_vars(state, project), state, project)
