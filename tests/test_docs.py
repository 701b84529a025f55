import re
import subprocess
import sys

import pytest
from PIL import Image

from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if re.search("```(python|console)", p.read_text())],
    ids=lambda p: p.name,
)
def test_the_examples_on_a_page_do_what_it_says(page, tmp_path):
    command = [sys.executable, ROOT / "tests/pages.py", page]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) > 0


def test_every_link_leads_to_a_file():
    for page in PAGES:
        for target in re.findall(r"\]\(([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)


def demo(*arguments):
    command = [sys.executable, ROOT / "examples/demo.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_the_demo_takes_a_picture_of_any_size_and_mode(tmp_path):
    Image.new("L", (13, 9), 51).save(tmp_path / "grey.png")
    output = demo(tmp_path / "grey.png").stdout
    assert "float32[1, 48, 2, 3]" in output
    assert "RGB [51, 51, 51]" in output


def test_the_demo_names_a_file_that_is_no_picture():
    assert demo(__file__).stderr.startswith(f"cannot read {__file__}")
