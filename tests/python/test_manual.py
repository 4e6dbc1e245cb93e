"""The examples of the manual run, a page's in order and in one folder, and give what their comments say."""

import ast
import csv
import io
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PREFIX = Path(sys.prefix)
PAGES = [
    "README.md",
    *(
        f"docs/{name}.md"
        for name in [
            "python",
            "dataframes",
            "databases",
            "shell",
            "cpp",
            "settings",
            "memory",
            "migration",
            "stores",
            "lakes",
        ]
    ),
]


def blocks(page):
    """The language and the text of each example."""
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


def run_python(code, variables):
    lines = code.splitlines()
    for statement in ast.parse(code).body:
        comment = lines[statement.end_lineno - 1].partition("  # ")[2]
        if isinstance(statement, ast.Expr) and re.match(r"[\[{\d]", comment):
            assert repr(eval(ast.unparse(statement), variables)) == comment
        else:
            exec(ast.unparse(statement), variables)


def run_shell(script):
    path = f"{PREFIX / 'bin'}:{os.environ['PATH']}"
    command = ["bash", "-euo", "pipefail", "-c", script]
    return subprocess.run(
        command, env=os.environ | {"PATH": path}, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def run_cpp(code):
    Path("main.cpp").write_text(code)
    library = f"-I{PREFIX}/include -L{PREFIX}/lib -lthresher -Wl,-rpath,{PREFIX}/lib"
    return run_shell(f"clang++-19 -std=c++20 main.cpp {library} && ./a.out")


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    variables, output, count = {}, "", 0
    for language, code in blocks(page):
        if language == "python":
            run_python(code, variables)
            output = capsys.readouterr().out
        elif language == "cpp":
            output = run_cpp(code)
        elif language == "sh" and "thresher " in code and "make " not in code:
            output = run_shell(code)
        elif language == "text":
            assert output == code
        else:
            continue
        count += 1
    assert count > 0


@pytest.mark.parametrize("page", ["docs/tables.md"])
def test_the_statements_run(page, con, tmp_path, monkeypatch):
    """A block of text is the CSV of the last result before it."""
    monkeypatch.chdir(tmp_path)
    output = io.StringIO()
    for language, code in blocks(page):
        if language == "sql":
            result, output = con.execute(code), io.StringIO()
            names = [column[0] for column in result.description or []]
            csv.writer(output, lineterminator="\n").writerows([names, *result.fetchall()])
        else:
            assert output.getvalue() == code


def test_the_code_in_the_guide_for_contributors_is_the_engines():
    excerpts = [code.partition("\n") for language, code in blocks("CONTRIBUTING.md") if language == "cpp"]
    assert len(excerpts) >= 3
    for heading, _, code in excerpts:
        assert "".join(code.split()) in "".join((ROOT / heading.removeprefix("// ")).read_text().split())


def test_links_lead_to_files_and_headings():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([\w./-]*)#?([\w-]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name} links to {path}"
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings], (
                page.name
            )
