import gc
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import opreg
from opreg import ops


def test_a_steady_loop_of_layers_allocates_no_buffer_and_takes_no_page_faults(python):
    code = """
        import resource, numpy as np, opreg
        x = np.ones((8, 64, 128, 128), "float32").transpose(0, 1, 3, 2)  # 32 MB
        blocks = opreg.layers.SpaceToDepth(2, keep_probability=0.5)
        pooling, workspace = opreg.layers.GlobalPooling("avg"), opreg.Workspace()
        history = []
        for _ in range(8):
            with workspace:
                y = pooling.activate(blocks.activate(x, training=True))
                dx = blocks.backprop_gradient(pooling.backprop_gradient(y))
            history.append((workspace.bytes_held, resource.getrusage(0).ru_minflt))
        print(*np.subtract(history[-1], history[3]))
    """
    new_bytes, faults = map(int, python(code).split())
    assert new_bytes == 0
    assert faults < 40  # the interpreter's own; one fresh output would take at least 16 each round


def test_an_array_or_a_view_that_outlives_its_scope_is_never_overwritten():
    workspace, kept = opreg.Workspace(), []
    for number in range(6):
        with workspace:
            y = ops.add(np.zeros(100), number)
            kept.append([y, y[::2], memoryview(y)][number % 3])
            del y
            ops.add(np.zeros(100), -1)
    workspace.release()
    del workspace
    gc.collect()
    np.full(100, -1.0)
    assert [set(np.asarray(array)) for array in kept] == [{number} for number in range(6)]


def test_it_reports_and_releases_what_it_holds():
    x = np.ones(1024)
    with opreg.Workspace() as workspace:
        for _ in range(5):
            ops.abs(ops.abs(x))
    assert (workspace.bytes_held, workspace.bytes_reused) == (2 * x.nbytes, 8 * x.nbytes)
    workspace.release()
    assert workspace.bytes_held == 0
    assert ops.abs(x).flags.owndata


def test_copies_for_a_kernel_come_from_the_workspace_too():
    col = np.ones((1, 1, 2, 2, 300, 300), "float16")
    with opreg.Workspace():
        ops.col2im(col)
        tracemalloc.start()
        ops.col2im(col)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < col.nbytes / 10


def test_ever_changing_sizes_share_a_few_buffers():
    with opreg.Workspace() as workspace:
        for size in range(1000, 2000):
            ops.abs(np.ones(size))
    assert workspace.bytes_held < 5 * 2000 * 8


def test_scopes_nest_and_belong_to_their_thread():
    with opreg.Workspace() as outer, ThreadPoolExecutor(1) as pool:
        with opreg.Workspace() as inner:
            ops.abs(np.ones(8))
            pool.submit(ops.abs, np.ones(800)).result()
        ops.abs(np.ones(16))
    assert (inner.bytes_held, outer.bytes_held) == (64, 128)


@pytest.mark.parametrize(("growth", "rounds"), [(2, 3), (1.3, 8)])
def test_a_loop_of_many_sizes_soon_has_every_buffer_that_it_needs(growth, rounds):
    workspace, sizes = opreg.Workspace(), [int(200 * growth**n) for n in range(12)]
    for _ in range(rounds):
        reused = workspace.bytes_reused
        with workspace:
            for size in sizes:
                ops.abs(ops.abs(np.ones(size)))
            assert len([ops.abs(np.ones(10_000)) for _ in range(30)]) == 30
    assert workspace.bytes_reused - reused == 8 * (2 * sum(sizes) + 30 * 10_000)


def test_a_small_result_that_is_kept_does_not_take_a_large_buffer():
    x = np.ones(2**16)
    with opreg.Workspace() as workspace:
        totals = [ops.reduce_sum(ops.abs(ops.abs(x))) for _ in range(20)]
    assert totals == [x.size] * 20
    assert workspace.bytes_held < 2.1 * x.nbytes


def test_an_array_that_outlives_its_workspace_keeps_no_other_buffer():
    x = np.ones(2**16)
    ops.abs(x)
    tracemalloc.start()
    with opreg.Workspace():
        kept = [ops.abs(x) for _ in range(10)].pop()
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert kept.nbytes <= held < 2 * kept.nbytes
