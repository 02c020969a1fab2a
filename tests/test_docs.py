"""The examples of each page run in one folder.

`python` blocks share one program, and `sh` blocks one shell. The kind that a page begins with runs
first. A block marked `file=NAME` is saved. `console` blocks are not run: they install things, need
data or take minutes.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)


each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", BLOCK.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@each_page
def test_examples_run(page, here):
    text = page.read_text(encoding="utf-8")
    sources = {"python": "", "sh": ""}
    for language, name, source in BLOCK.findall(text):
        if name:
            (here / name).write_text(source, encoding="utf-8")
        elif language in sources:
            sources[language] += source
    (here / "examples.py").write_text(sources["python"], encoding="utf-8")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    commands = {"python": [sys.executable, "examples.py"], "sh": ["bash", "-ec", sources["sh"]]}
    kinds = (kind for kind, name, _ in BLOCK.findall(text) if kind in commands and not name)
    for command in map(commands.get, dict.fromkeys(kinds)):
        process = subprocess.run(command, env=env, capture_output=True, text=True)
        assert process.returncode == 0, process.stderr
