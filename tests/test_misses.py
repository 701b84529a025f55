"""A spelling hint compares a name with every other, so only a message that is read may have one."""

import difflib
import pickle
from contextlib import suppress
from pathlib import Path

import pytest

import opreg


@pytest.fixture
def graph():
    graph = opreg.Graph()
    graph.placeholder("image", ())
    return graph


def test_a_miss_that_is_not_reported_looks_for_no_hint_and_reads_no_file(graph, monkeypatch):
    registry, work = opreg.default_registry, []
    assert "first" not in registry
    monkeypatch.setattr(difflib, "get_close_matches", lambda *given: work.append(given) or [])
    monkeypatch.setattr(Path, "open", lambda *given, **_: work.append(given))
    assert "imagee" not in graph
    assert 3 not in graph
    assert "reluu" not in registry
    assert registry.get("reluu") is None
    assert not hasattr(opreg.ops, "reluu")
    assert not hasattr(graph.ops, "reluu")
    for lookup in (graph, registry):
        with suppress(opreg.OpError):
            lookup["other"]
    assert work == []


def test_a_graph_has_its_own_nodes_under_each_spelling(graph):
    assert all(name in graph for name in ("image", "image:0", graph["image"]))
    assert opreg.Graph().placeholder("image", ()) not in graph


@pytest.mark.parametrize(
    "read", [str, repr, lambda error: error.args[0], lambda e: str(pickle.loads(pickle.dumps(e)))]
)
def test_a_miss_that_is_reported_has_its_hint(graph, read):
    for miss in (lambda: graph["imagee"], lambda: graph.ops.reluu, lambda: opreg.ops.reluu):
        with pytest.raises(opreg.OpError) as caught:
            miss()
        assert "; did you mean '" in read(caught.value)
