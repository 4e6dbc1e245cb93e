"""The examples of the manual's page on other tools."""

import pytest

from tests.python.test_manual import blocks, run_python


@pytest.mark.filterwarnings("ignore:.*Interchange Protocol")
def test_the_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    variables = {}
    for language, code in blocks("docs/tools.md"):
        if language == "python":
            run_python(code, variables)
    assert (tmp_path / "sales.xlsx").exists()
