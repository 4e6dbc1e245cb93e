"""EXPLAIN ANALYZE and the profile page."""

import re
import subprocess
from html.parser import HTMLParser

import pytest

import thresher
from thresher import col


def times_of(con, sql):
    text = con.execute(f"EXPLAIN ANALYZE {sql}").fetchall()[0][1]
    found = re.search(r"^Wall time: (\d+\.\d\d) ms, serial: (\d+\.\d\d) ms$", text, re.MULTILINE)
    return float(found[1]), float(found[2])


def test_serial_time_is_the_time_without_a_second_busy_worker(con):
    sql = "SELECT sum(hash(i) % 7) FROM range(30000000) r(i)"
    wall, serial = times_of(con, sql)
    assert 0 < serial < wall
    wall, serial = times_of(thresher.connect(threads=1), sql)
    assert serial == wall


class Page(HTMLParser):
    """As headless Chromium has built it."""

    def __init__(self, path):
        super().__init__()
        self.elements, self.text = [], ""
        offline = [
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--disable-quic",
        ]
        options = [
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            "--no-first-run",
            "--host-resolver-rules=MAP * ~NOTFOUND",
        ]
        command = [
            "chromium",
            *offline,
            *options,
            f"--user-data-dir={path.parent / 'browser'}",
            "--dump-dom",
            path.as_uri(),
        ]
        self.feed(subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout)

    def handle_starttag(self, tag, attributes):
        self.elements.append({"tag": tag, **dict(attributes)})

    def handle_data(self, data):
        self.text += data

    def of_class(self, name):
        return [element for element in self.elements if element.get("class") == name]


def test_the_page_has_the_plan_its_measurements_and_the_workers(con, tmp_path):
    con.execute("SET debug_spill = true")
    numbers = con.sql("FROM range(300000) r(i)")
    numbers.join(numbers.filter(col("i") % 3 == 0), on="i").sort("i").profile(tmp_path / "profile.html")
    page = Page(tmp_path / "profile.html")
    for words in [
        "Inner join",
        "100,000 rows, estimated ",
        "peak memory ",
        "spilled ",
        "build side: ",
        "sorted runs",
    ]:
        assert words in page.text
    shades = [int(re.search(r"(\d+)%\)", node["style"])[1]) for node in page.of_class("node")]
    assert len(shades) == 4 and min(shades) == 70 < max(shades)
    assert len(page.of_class("lane")) == 2
    assert any("Scan range" in element.get("title", "") for element in page.elements)


def test_the_shells_page_keeps_names_and_values_text_and_needs_nothing_else(shell, tmp_path):
    markup = '</pre><script>document.write(6*7)</script><img src="x">'
    name = '"' + markup.replace('"', '""') + '"'
    sql = f"CREATE TABLE {name} AS SELECT 'a' AS {name}; FROM {name} WHERE {name} < '{markup}'"
    assert shell("--profile", tmp_path / "profile.html", "-c", sql).returncode == 0
    page = Page(tmp_path / "profile.html")
    assert f"Scan {markup}" in page.text and f"'{markup}'" in page.text
    assert not any(
        element["tag"] in ("script", "img", "link") or {"src", "href"} & set(element)
        for element in page.elements
    )


def test_a_page_that_cannot_be_written_is_named(con, shell, tmp_path):
    path = tmp_path / "absent" / "profile.html"
    with pytest.raises(thresher.FileError, match="absent"):
        con.sql("SELECT 1").profile(path)
    assert "absent" in shell("--profile", path, "-c", "SELECT 1").stderr
