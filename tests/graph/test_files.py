import json
import zipfile

import numpy as np
import pydot
import pytest
import sympy

import opreg
from opreg import Graph
from tests.support import OPS, assert_identical, example_call, write_scale


@pytest.fixture
def graph():
    graph = Graph()
    x = graph.placeholder("x", ("N", 1, 2, 2))
    columns = graph.ops.im2col(
        x * graph.variable("w", np.float32(3)), 1, padding=1, pad_value=-np.inf
    )
    graph.output("y", graph.ops.reduce_max(columns, graph.placeholder("axes", None, "int8")))
    return graph


def test_a_graph_prints_as_a_table(graph):
    rows = [line.split() for line in str(graph).splitlines()]
    assert rows[0] == ["name", "type", "op", "operands"]
    assert rows[3] == ["multiply", "float32[N,", "1,", "2,", "2]", "multiply", "x,", "w"]
    assert rows[6] == ["reduce_max", "float32[...]", "reduce_max", "im2col,", "axes=axes"]


@pytest.mark.filterwarnings("ignore::DeprecationWarning:pydot")
def test_a_diagram_has_every_edge_and_names_stay_text(graph, tmp_path):
    graph.output('a" ]; 0 -> 0 [\\', "y")
    graph.draw(tmp_path / "graph.dot")
    (drawn,) = pydot.graph_from_dot_file(tmp_path / "graph.dot")
    edges = {(int(edge.get_source()), int(edge.get_destination())) for edge in drawn.get_edges()}
    assert edges == {(0, 2), (1, 2), (2, 3), (3, 5), (4, 5), (5, 6), (6, 7)}


def test_a_picture_is_what_graphviz_makes_or_an_error_that_names_it(graph, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(opreg.OpError, match="Graphviz"):
        graph.draw(tmp_path / "graph.svg")
    (tmp_path / "dot").write_text('#!/bin/sh\nread first; echo "$1 $first"\n')
    (tmp_path / "dot").chmod(0o755)
    graph.draw(tmp_path / "graph.svg")
    assert (tmp_path / "graph.svg").read_text() == "-Tsvg digraph {\n"


def test_a_saved_graph_comes_back_whole_and_can_be_built_on(graph, tmp_path):
    graph["w"].value = 5
    graph.save(tmp_path / "graph")
    loaded = Graph.load(tmp_path / "graph")
    feeds = {"x": np.ones((1, 1, 2, 2)), "axes": [0, 1, 2, 3, 4]}
    assert str(loaded) == str(graph)
    assert loaded.run(feeds)["y"].tolist() == [-np.inf, 5, 5, -np.inf]
    assert loaded.run(feeds, loaded.gradients("y")["w"]) == {"w-grad": 2}


def test_a_failed_save_leaves_the_old_file(graph, tmp_path, monkeypatch):
    def full_disk(*arguments):
        raise OSError(28, "No space left on device")

    (tmp_path / "graph").write_text("precious")
    monkeypatch.setattr(np, "save", full_disk)
    with pytest.raises(opreg.OpError, match="No space left"):
        graph.save(tmp_path / "graph")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["precious"]


def test_a_users_op_must_be_registered_before_its_graph_loads(tmp_path):
    registry = opreg.Registry()
    opreg.load(write_scale(tmp_path), registry=registry)
    graph = Graph(registry=registry)
    graph.ops.scale([1.0]) + 1
    graph.save(tmp_path / "graph")
    assert Graph.load(tmp_path / "graph", registry=registry).run() == {"add": [3]}
    with pytest.raises(opreg.OpError, match="not registered: scale"):
        Graph.load(tmp_path / "graph")


def test_a_file_that_is_cut_short_or_changed_anywhere_is_refused_or_unharmed(graph, tmp_path):
    path = tmp_path / "graph"
    graph.save(path)
    whole = path.read_bytes()
    for at in range(0, len(whole), 7):
        path.write_bytes(whole[:at])
        with pytest.raises(opreg.OpError):
            Graph.load(path)
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        try:
            loaded = Graph.load(path)
        except opreg.OpError:
            continue
        assert (str(loaded), loaded["w"].value) == (str(graph), 3)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda index: index.update(format=2), "reads graph format 1, not 2"),
        (lambda index: index["operations"].reverse(), "no node is named"),
        (
            lambda index: index["operations"][3]["arguments"].update(stride=0),
            "stride must be at least 1",
        ),
        (lambda index: index["operations"][0].update(kind="code"), r"operations\[0\]: kind"),
    ],
)
def test_an_inconsistent_file_is_refused_with_the_cause(graph, tmp_path, change, words):
    graph.save(tmp_path / "good")
    with zipfile.ZipFile(tmp_path / "good") as good, zipfile.ZipFile(tmp_path / "bad", "w") as bad:
        change(index := json.loads(good.read("graph.json")))
        bad.writestr("graph.json", json.dumps(index))
        bad.writestr("1.npy", good.read("1.npy"))
    with pytest.raises(opreg.OpError, match=words):
        Graph.load(tmp_path / "bad")


def test_an_unknown_dim_that_two_placeholders_share_is_still_shared_once_loaded(tmp_path):
    graph = Graph()
    x = graph.placeholder("x", (None,))
    graph.output("z", x + graph.placeholder("y", x.shape))
    graph.save(tmp_path / "graph")
    with pytest.raises(opreg.OpError, match="while x has"):
        Graph.load(tmp_path / "graph").run({"x": [1], "y": [1, 2]})


@pytest.mark.parametrize("name", ["batch size", "2", "", "N-1", "größe", "a\nb", "\udcff"])
def test_a_dim_or_a_node_of_any_name_loads(tmp_path, name):
    graph, dim = Graph(), sympy.Symbol(name)
    x = graph.placeholder(f"{name}:0", (dim, 2))
    graph.output(f"y{name}", x + graph.placeholder("z", (dim, 1)))
    graph.save(tmp_path / "graph")
    loaded = Graph.load(tmp_path / "graph")
    assert loaded[f"y{name}"].shape == (dim, 2)
    assert loaded.run({x.name: [[1, 2]], "z": [[3]]})[f"y{name}"].tolist() == [[4, 5]]


@pytest.mark.parametrize("name", OPS)
def test_every_op_loads_with_its_arguments(tmp_path, name):
    call, graph = example_call(name), Graph()
    graph._assembly.add(call.spec, call.inputs, call.arguments, None)
    graph.save(tmp_path / "graph")
    assert_identical(Graph.load(tmp_path / "graph").run().values(), call.run())
