"""Every op, and a user's, on chunked arrays and on a cluster."""

import os
import shutil
import signal
import threading
import time
from contextlib import suppress

import cloudpickle
import dask
import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster

import opreg
from opreg.interop.dask import op, shipping
from opreg.interop.dask.totals import reduces
from opreg.spec.binding import name_inputs
from opreg.spec.independence import independent_axes
from opreg.testing.kernel_checks import machine
from tests.support import OPS, USER_OP, example_call, with_found_sizes

pytestmark = pytest.mark.usefixtures("user_op")


@pytest.mark.parametrize("name", [*OPS, USER_OP])
def test_an_op_gives_its_result_in_chunks_or_says_that_it_cannot_be_split(name):
    call = example_call(name, "float64")

    def lazily(chunks):
        inputs = [x if x is None else da.from_array(x, chunks) for x in call.inputs]
        results = op(name)(**name_inputs(call.spec, inputs), **call.arguments)
        return results if isinstance(results, tuple) else (results,)

    splits = call.spec.independent or (call.spec.body and independent_axes(call._resolved)[1][0])
    if not splits and call.inputs:
        with suppress(opreg.OpError):
            splits = reduces(call._resolved) and lazily(1)
    if not splits and call.inputs:
        with pytest.raises(opreg.OpError, match="cannot be split"):
            lazily(1)
    # An example's batch is 2, which only chunks of 1 split.
    for chunks in (1, 2) if splits else (-1,):
        for lazy, expected in zip(lazily(chunks), call.run(), strict=True):
            assert (with_found_sizes(lazy, expected), lazy.dtype) == (
                expected.shape,
                expected.dtype,
            )
            np.testing.assert_allclose(lazy.compute(scheduler="sync"), expected, 1e-12, strict=True)


def test_chunks_are_kept_on_independent_axes_and_nothing_is_computed_yet(monkeypatch):
    monkeypatch.setitem(dask.config.config, "scheduler", lambda *_, **__: pytest.fail("it ran"))
    x = da.ones((9, 8, 500, 500), chunks=(3, 2, 100, 100))
    assert op("global_pool")(x, "avg").chunks == ((3, 3, 3), (2, 2, 2, 2))
    assert op("space_to_depth")(x, 2, "NCHW").chunks == ((3, 3, 3), (32,), (250,), (250,))
    assert op("add")(x, da.ones((8, 1, 1), chunks=4)).chunks == x.chunks
    with pytest.raises(opreg.OpError, match="compute_chunk_sizes"):
        op("abs")(x[:, 0, 0, 0][x[:, 0, 0, 0] > 0])


def test_a_task_keeps_to_its_own_thread(scratch_registry):
    opreg.register_kernel("abs", lambda x: x * opreg.get_num_threads())
    with machine(3):
        assert opreg.ops.abs(1) == 3
        assert op("abs")(da.ones(4, chunks=2)).compute().tolist() == [1] * 4


@pytest.mark.filterwarnings("ignore")
def test_a_cluster_works_through_more_than_its_memory_and_outlives_a_worker(
    tmp_path, scratch_registry
):
    shutil.copytree(opreg.default_registry[USER_OP].kernel.source.parent, tmp_path / "op")
    opreg.load(tmp_path / "op", replace=True)
    count, limit = 600, 400e6
    images = da.arange(count, chunks=2, dtype="float32")[:, None, None, None]
    x = images + da.ones((count, 4, 512, 512), "float32", chunks=(2, 4, 512, 512))
    assert x.nbytes > 3 * 2 * limit
    y = op("global_pool")(op(USER_OP)(x, 0.5), "max")
    shutil.rmtree(tmp_path / "op")  # so the workers can only have it from the tasks
    options = {"threads_per_worker": 1, "memory_limit": limit, "dashboard_address": None}
    with (
        LocalCluster(n_workers=1, host="127.0.0.1", local_directory=tmp_path, **options) as cluster,
        Client(cluster) as client,
    ):
        (first,) = client.run(os.getpid).values()
        future = client.compute(y)
        while not any(client.has_what().values()):
            time.sleep(0.01)
        os.kill(first, signal.SIGKILL)
        cluster.scale(2)
        result = future.result(timeout=200)
        assert first not in client.run(os.getpid).values()
    np.testing.assert_array_equal(
        result, np.repeat(np.arange(1, count + 1)[:, None] ** 2 / 2, 4, 1)
    )


@pytest.mark.parametrize("kept", [[], [7], [1, 11]])
def test_the_empty_chunks_that_a_filter_leaves_change_nothing(kept):
    x = da.arange(12.0, chunks=5)
    rows = (x[:, None] * da.ones(3))[da.isin(x, kept)].compute_chunk_sizes()
    assert op("abs")(rows).compute().tolist() == [[n] * 3 for n in kept]
    assert op("reduce_sum")(rows, 1).compute().tolist() == [3 * n for n in kept]


def test_workers_never_get_another_version_of_a_kernel_that_has_run(tmp_path, scratch_registry):
    shutil.copytree(opreg.default_registry[USER_OP].kernel.source.parent, tmp_path / "op")
    (spec,) = opreg.load(tmp_path / "op", replace=True)
    getattr(opreg.ops, USER_OP)(np.ones(2))
    spec.kernel.source.write_text("/* edited */")
    with pytest.raises(opreg.OpError, match="has changed since"):
        op(USER_OP)(da.ones(2))


@pytest.mark.parametrize("kind", ["sum", "mean", "max", "min"])
@pytest.mark.parametrize("dtype", ["float16", "int8", "float64"])
def test_a_reduction_goes_across_chunks_and_never_joins_them(kind, dtype, monkeypatch):
    x = (np.random.default_rng(0).normal(size=(50, 3, 21)) * 30).astype(dtype)
    sizes, run = [], shipping.run_call
    monkeypatch.setattr(
        shipping, "run_call", lambda s, blocks, a: sizes.append(blocks[0].size) or run(s, blocks, a)
    )
    for axes in (None, (0,), (0, 2)):
        lazy = op(f"reduce_{kind}")(da.from_array(x, ((0, *[2] * 24, 2), 2, 11)), axes)
        wanted = getattr(x if dtype == "int8" else x.astype(float), kind)(axes).astype(lazy.dtype)
        np.testing.assert_allclose(
            lazy.compute(scheduler="sync"),
            wanted,
            1e-3 if dtype == "float16" else 1e-6,
            strict=True,
        )
    assert max(sizes) <= 8 * 2 * 11


def test_so_do_a_body_and_a_formula_that_are_made_of_them(scratch_registry):
    opreg.define(lambda x, y: opreg.ops.sqrt(((x - y) ** 2).mean()), name="error")
    x = np.arange(96.0).reshape(2, 3, 4, 4)
    lazy = da.from_array(x, 2)
    assert op("error")(lazy, 1.0).compute() == pytest.approx(np.sqrt(((x - 1) ** 2).mean()))
    np.testing.assert_allclose(op("global_pool")(lazy, "avg").compute(), x.mean((2, 3)))
    assert op("softmax")(lazy).chunks == lazy.chunks


def test_a_local_scheduler_needs_no_pickle_and_a_worker_gets_the_ops_that_an_op_calls(
    scratch_registry, python, tmp_path
):
    def register(name, kernel):
        x = {"name": "x", "type": "float64"}
        outputs = [x | {"name": "y", "shape": "x.shape"}]
        opreg.register(
            opreg.OpSpec(name=name, inputs=[x], outputs=outputs, independent="all", kernel=kernel)
        )
        return op(name)(da.ones(4, chunks=2))

    lock = threading.Lock()
    locked = register("locked", lambda x: x + lock.locked())
    assert locked.compute().tolist() == [1] * 4
    with pytest.raises(opreg.OpError, match="cannot be sent to workers"):
        cloudpickle.dumps(locked)
    register("inner", lambda x: opreg.ops.scaled_square(x + 1))
    (tmp_path / "array").write_bytes(
        cloudpickle.dumps(register("outer", lambda x: opreg.ops.inner(x) + 1))
    )
    assert (
        python("import pickle; print(pickle.load(open('array', 'rb')).compute())").strip()
        == "[5. 5. 5. 5.]"
    )
