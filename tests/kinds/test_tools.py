"""The checker, the command line and prebuilt libraries on each kind of op."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import opreg
from opreg import ops
from opreg.cli.main import main
from opreg.testing import check_op

FOLDER = Path(__file__).with_name("ops")
NAMES = sorted(path.stem for path in FOLDER.glob("*.toml"))


@pytest.fixture
def cli(kinds, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def cli(*words):
        assert main([*words]) == 0, capsys.readouterr().err
        return capsys.readouterr().out

    return cli


@pytest.mark.parametrize("name", NAMES)
def test_it_passes_the_checker(kinds, name):
    counts = check_op(name, calls=6)
    assert counts["kernel"]
    assert bool(counts["twin"]) == (name != "stamp")


def test_infer_and_run(cli):
    np.save("x.npy", np.array([1.0, -1.0, 2.0]))
    np.save("zero.npy", np.array(0.0))
    assert cli("infer", "ramp", "--n", "4") == "int64[4]\n"
    assert cli("infer", "grow", "N", "N") == "float32[N]\n"
    assert re.match(r"float32\[(\w+)\]\nint64\[\]\nint64\[\1\]", cli("infer", "positives", "N"))
    cli("run", "pieces", "x.npy", "--n", "2", "-o", "a.npy", "-o", "b.npy", "-o", "c.npy")
    cli("run", "ramp", "--n", "2", "-o", "d.npy")
    flags = ["--mode", "2.5 d", "--weights", "-1.5", "2", "--label", "-1"]
    cli("run", "echo", "zero.npy", *flags, "-o", "e.npy")
    saved = [np.load(f"{name}.npy").tolist() for name in "abcde"]
    assert saved == [[1], [-1, 2], 3, [0, 1], [2, -1, -1.5, 2, *b"-1"]]


def test_show_says_what_is_special(cli):
    for name, words in [
        ("positives", "K: found by the kernel, at most N"),
        ("pieces", "n of them"),
        ("grow", "saved for the gradient alone"),
        ("rotate", "u over b, v over a"),
        ("stamp", "never folded, merged or dropped"),
        ("echo", "default none"),
    ]:
        assert words in cli("show", name)
        assert json.loads(cli("show", name, "--json"))["name"] == name


@pytest.mark.parametrize("kinds", ["C"], indirect=True)
@pytest.mark.parametrize("line", ["ramp --n 9", "positives 9", "pieces 9 --n 2", "grow 9 9"])
def test_bench_times_it_beside_its_twin(cli, line):
    assert [row.split()[0] for row in cli("bench", *line.split()).splitlines()[1:3]] == [
        "op",
        "twin",
    ]


@pytest.mark.parametrize("kinds", ["C"], indirect=True)
def test_a_copy_is_the_same_op(cli):
    for name in NAMES:
        cli("new", f"my_{name}", "--like", name)
        (copy,), original = opreg.load(f"my_{name}"), opreg.default_registry[name]
        for field in ("in_place", "pure", "shown", "gradient_keys"):
            assert getattr(copy, field) == getattr(original, field)
    assert ops.my_echo(0.0, "nearest-exact").tolist() == [1, -1]


def test_they_can_be_prebuilt(tmp_path, scratch_registry, monkeypatch):
    opreg.build_library(FOLDER, tmp_path / "kinds.so")
    opreg.load(FOLDER, library=tmp_path / "kinds.so")
    monkeypatch.setenv("CC", "false")
    assert ops.positives([-1.0, 2.0])[0].tolist() == [2]
    assert ops.pieces(ops.ramp(3), 2)[1].tolist() == [1, 2]
