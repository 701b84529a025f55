"""What holds for every path that opreg is given, and every file that it writes."""

import os
import stat

import numpy as np
import pytest

import opreg
from opreg.cli.main import main
from tests.support import SCALE_SPEC, write_scale


def run_command(path):
    np.save("x.npy", [1.0])
    if main(["run", "abs", "x.npy", "-o", str(path)]):
        raise opreg.OpError("the command failed")


WRITERS = {
    "save": lambda path: opreg.Graph().save(path),
    "draw": lambda path: opreg.Graph().draw(path),
    "build_library": lambda path: opreg.build_library("scale.toml", path),
    "run": run_command,
}
READERS = {
    "graph": opreg.Graph.load,
    "spec": lambda path: opreg.load(path, registry=opreg.Registry()),
    "library": lambda path: opreg.load("scale.toml", registry=opreg.Registry(), library=path),
    "specs to build": lambda path: opreg.build_library(path, "out.so"),
    "onnx": lambda path: opreg.interop.onnx.load(path),
    "tensorflow": lambda path: opreg.interop.tensorflow.load(path),
}


@pytest.fixture(autouse=True)
def _in_a_folder_with_an_op(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_scale(tmp_path, SCALE_SPEC.replace(', "float64"', ""))
    umask = os.umask(0o022)
    yield
    os.umask(umask)


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("mode", [0o600, 0o775, None])
def test_a_file_is_written_through_a_link_and_keeps_its_mode(tmp_path, writer, mode):
    file, link = tmp_path / "file", tmp_path / "link.DOT"
    link.symlink_to("file")
    if mode:
        file.touch()
        file.chmod(mode)
    WRITERS[writer](link)
    assert link.is_symlink()
    assert file.stat().st_size > 0
    assert stat.S_IMODE(file.stat().st_mode) == (mode or 0o644)


def test_a_private_file_is_private_while_it_is_being_written(tmp_path, monkeypatch):
    graph, modes = opreg.Graph(), []
    graph.constant(1.0)
    (tmp_path / "file").touch(0o600)

    def note_modes(*_):
        modes.extend(stat.S_IMODE(draft.stat().st_mode) for draft in tmp_path.glob(".*"))

    monkeypatch.setattr(np, "save", note_modes)
    graph.save("file")
    assert modes == [0o600]


@pytest.mark.parametrize("writer", WRITERS)
def test_a_link_that_leads_to_itself_is_refused(tmp_path, writer):
    (tmp_path / "loop.dot").symlink_to("loop.dot")
    with pytest.raises(opreg.OpError, match=r"symbolic links|command failed"):
        WRITERS[writer]("loop.dot")
    assert (tmp_path / "loop.dot").is_symlink()


@pytest.mark.parametrize("use", [*READERS, "save", "draw", "build_library"])
@pytest.mark.parametrize(
    ("path", "words"),
    [
        (3, "path.*, not 3"),
        ("a" * 300, "name too long"),
        ("a/" * 3000, "name too long"),
        ("a\0.dot", "null"),
        ("\ud800.dot", "is not a path"),
    ],
    ids=["number", "long name", "long path", "null", "surrogate"],
)
def test_what_is_no_path_is_refused_briefly(use, path, words):
    with pytest.raises(opreg.OpError, match=words) as caught:
        (READERS | WRITERS)[use](path)
    assert len(str(caught.value)) < 300


@pytest.mark.parametrize("field", ["kernel", "twin", "rules", "let.from"])
def test_a_spec_cannot_name_a_file_that_is_too_long(tmp_path, field):
    spec = SCALE_SPEC.replace('kernel = "scale.c"', f'{field} = "{"a" * 300}.py"')
    with pytest.raises(opreg.errors.SpecError, match="name too long"):
        opreg.load(write_scale(tmp_path, spec), registry=opreg.Registry())


def test_a_folders_specs_are_found_whatever_the_case_of_their_suffix(tmp_path):
    (tmp_path / "other.TOML").write_text(SCALE_SPEC.replace('"scale"', '"other"'))
    (tmp_path / "PyProject.Toml").write_text("[project]")
    specs = opreg.load(tmp_path, registry=opreg.Registry())
    assert [spec.name for spec in specs] == ["other", "scale"]
