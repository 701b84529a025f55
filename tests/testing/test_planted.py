"""Tests the checker's judgement of numbers by mutation."""

import re

import pytest

import opreg
from opreg.errors import CheckError
from opreg.testing import check_op
from tests.testing.planted import OPS

FAULTS = [(name, fault) for name, op in OPS.items() for fault in op.faults]


@pytest.fixture
def check(tmp_path, scratch_registry):
    def check(files, options):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        opreg.load(tmp_path)
        return check_op("planted", **options)

    return check


@pytest.mark.parametrize("name", OPS)
def test_the_right_version_passes(check, name):
    op = OPS[name]
    counts = check(op.files(), op.options)
    assert counts["twin"]
    assert bool(counts["gradient"]) == ("gradient" in op.more)


@pytest.mark.parametrize(("name", "fault"), FAULTS)
def test_a_planted_fault_is_caught(check, name, fault):
    blamed, right, wrong = OPS[name].faults[fault]
    files = OPS[name].files(right, wrong)
    with pytest.raises(CheckError, match=re.escape(f"[{blamed}]")):
        check(files, OPS[name].options)
