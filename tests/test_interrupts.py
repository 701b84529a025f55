"""Python ignores an exception in a finaliser, so a Ctrl-C that arrives during one is lost."""

import gc
import sys

import numpy as np
import pytest

import opreg


def result_of_a_workspace():
    with opreg.Workspace() as workspace:
        return [opreg.ops.abs(np.ones(8))], workspace


def graph_with_folded_constants():
    graph = opreg.Graph()
    graph.output("y", graph.placeholder("x", (2,)) * (graph.constant(np.ones(2, "float32")) + 1))
    return [graph.run({"x": [1, 2]}), graph._schedules], graph


@pytest.mark.parametrize("make", [result_of_a_workspace, graph_with_folded_constants])
def test_no_python_code_runs_as_memory_is_given_up(make):
    (doomed, _owner), calls = make(), []
    gc.collect()
    sys.setprofile(lambda frame, event, _: event == "call" and calls.append(frame.f_code))
    for item in doomed:
        item.clear() if isinstance(item, dict) else None
    del item
    doomed.clear()
    sys.setprofile(None)
    assert calls == []


def test_every_ctrl_c_stops_a_loop_over_a_graph_and_closes_its_workspace(python):
    code = """
        import signal, sys, numpy as np, opreg
        graph, x = opreg.Graph(), np.ones((200, 200))
        graph.output("y", graph.placeholder("x", x.shape, x.dtype) + 1)
        graph.run({"x": x})
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        lost, stopped = [], 0
        sys.unraisablehook = lost.append
        for moment in range(300):
            try:
                signal.setitimer(signal.ITIMER_REAL, 1e-5 + moment * 7e-6)
                while not lost:
                    z = graph.run({"x": x})["y"] @ x
            except KeyboardInterrupt:
                stopped += 1
        signal.setitimer(signal.ITIMER_REAL, 0)
        print(stopped, opreg.ops.abs(x).flags.owndata, (graph.run({"x": x})["y"] == 2).all())
    """
    assert python(code, OPENBLAS_NUM_THREADS="1") == "300 True True"


def test_a_ctrl_c_at_any_line_of_adding_an_op_comes_out_as_it_is_and_adds_nothing():
    graph = opreg.Graph()
    x, before = graph.placeholder("x", (2,)), str(graph)

    def interrupt(frame, event, _):
        if frame.f_code.co_name != "append" or "assembly" not in frame.f_code.co_filename:
            return None
        # The line of a `with` is passed again as the block ends, where no signal is handled.
        place = frame.f_locals["call"].kind, frame.f_lineno
        if event == "line" and place not in tried:
            tried.add(place)
            raise KeyboardInterrupt
        return interrupt

    tried, tracer = set(), sys.gettrace()
    while True:
        sys.settrace(interrupt)
        try:
            y = x + 1
            break
        except KeyboardInterrupt:
            assert str(graph) == before
        finally:
            sys.settrace(tracer)
    assert {kind for kind, _ in tried} == {"constant", "op"}
    assert graph.run({"x": [1, 2]})[y.name].tolist() == [2, 3]
