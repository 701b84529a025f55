"""What users stored must go on opening. The files in format_1 are never to be changed."""

import os
import subprocess
import tomllib
from pathlib import Path

import numpy as np

import opreg
from opreg.base import plugins
from tests.support import ROOT

FORMAT_1 = Path(__file__).with_name("format_1")


def test_the_header_describes_abi_1():
    command = [os.environ.get("CC", "cc"), "-fsyntax-only", "-I", opreg.get_include()]
    subprocess.run([*command, Path(__file__).with_name("header.c")], check=True)


def test_a_spec_of_format_1_loads_and_its_kernel_compiles_and_runs():
    registry = opreg.Registry()
    opreg.load(FORMAT_1, registry=registry)
    builder = opreg.DynamicCustomOp.builder("Blend", registry=registry)
    builder.add_inputs([[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]], [4, 8]).add_integer_arguments(1, 1)
    op = builder.add_floating_point_arguments(0.25).add_boolean_arguments(True).build()
    assert opreg.execute(op)[0].tolist() == [[-2, -4], [-4, -6]]


def test_a_library_that_was_built_for_abi_1_still_runs(tmp_path):
    command = [os.environ.get("CC", "cc"), "-shared", "-fPIC", "-I", opreg.get_include()]
    subprocess.run([*command, FORMAT_1 / "library.c", "-o", tmp_path / "old.so"], check=True)
    registry = opreg.Registry()
    opreg.load(FORMAT_1, registry=registry, library=tmp_path / "old.so")
    builder = opreg.DynamicCustomOp.builder("blend", registry=registry)
    op = builder.add_inputs(np.ones((2, 5))).set_arguments(count=2, share=0.75).build()
    # What the kernel was handed: count, data_format, negate, M, N and L.
    assert opreg.execute(op)[0].tolist() == [[2, 0, 0], [2, 5, 3.75]]


def test_a_graph_of_format_1_loads_with_every_kind_of_operation():
    graph = opreg.Graph.load(FORMAT_1 / "graph.opreg")
    assert str(graph["x"]) == "<x: float32[N, 1, 2, 2]>"
    x, scale = np.arange(8, dtype="float32").reshape(2, 1, 2, 2), np.array([2.0, 3.0])
    results = graph.run({"x": x, "scale": scale, "axes": [1, 2, 3]})
    weighted = x.reshape(2, 4) * [1, 2, 3, 4] + 0.5
    assert results["sums"].tolist() == weighted.sum(1).tolist()
    assert results["spread"].tolist() == np.broadcast_to(7, x.shape).tolist()
    assert results["slope"].ravel().tolist() == (scale @ x.reshape(2, 4)).tolist()


def test_an_updater_of_format_1_goes_on_from_its_state():
    """It took one step with gradients of 1 and -2, which it has now again."""
    graph, adam = opreg.Graph(), opreg.training.Adam(0.5, epsilon=0).load(FORMAT_1 / "adam.state")
    w = graph.variable("w", np.zeros(2))
    opreg.training.fit(graph, w * [1, -2], [{}], adam)
    assert adam.steps == 2
    np.testing.assert_allclose(w.value, [-0.5, 0.5], 1e-12)


def test_ops_that_were_pickled_by_name_run(python):
    code = f"""
        import pickle, opreg
        opreg.load({str(FORMAT_1)!r})
        with open({str(FORMAT_1 / "ops.pickle")!r}, "rb") as file:
            print([opreg.execute(op)[0].tolist() for op in pickle.load(file)])
    """
    assert python(code) == "[[[-2.0, -4.0], [-4.0, -6.0]], [3, 7]]"


def test_the_module_paths_of_the_release_lead_to_the_same_objects(python):
    code = """
        import opreg, opreg.runtime.native
        from opreg.builder import DynamicCustomOp
        from opreg.runtime.prebuild import build_library
        from opreg.workspace import Workspace
        found = [DynamicCustomOp, build_library, Workspace, opreg.runtime.native.get_isa]
        found += [opreg.executor.execute, opreg.eager.vjp, opreg.config.Conv2DConfig]
        found += [opreg.inference.infer, opreg.paths.get_include, opreg.registry.Registry]
        print({each is getattr(opreg, each.__name__) for each in found})
    """
    assert python(code) == "{True}"


def test_the_example_plugins_entry_point_is_in_the_group_that_is_searched(monkeypatch):
    project = tomllib.loads((ROOT / "examples/plugin/pyproject.toml").read_text())["project"]
    searched = []
    monkeypatch.setattr(plugins, "entry_points", lambda group: searched.append(group) or [])
    plugins.installed_plugins()
    assert searched == [*project["entry-points"]] == ["opreg.plugins"]
