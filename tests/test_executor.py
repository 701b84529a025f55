from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import opreg
from opreg.calls import executor as executor_module
from opreg.program import planner


def op_of(name, *inputs):
    return opreg.DynamicCustomOp.builder(name).add_inputs(*inputs).build()


@pytest.mark.parametrize(
    ("option", "op", "words"),
    [
        ("check_nan", op_of("add", [1.0], [np.nan]), "add: input y has 1 NaN"),
        ("check_nan", op_of("log", [-1.0, -2.0, 0.0]), "log: output y has 2 NaN"),
        ("check_inf", op_of("log", [-1.0, -2.0, 0.0]), "log: output y has 1 infinite"),
    ],
)
def test_a_watching_executor_names_the_op_and_the_tensor(option, op, words):
    with pytest.raises(FloatingPointError, match=words):
        opreg.Executor(**{option: True}).execute(op)


def test_each_option_watches_for_its_own_value_alone():
    assert opreg.Executor(check_nan=True).execute(op_of("abs", -np.inf)) == (np.inf,)
    assert np.isnan(opreg.Executor(check_inf=True).execute(op_of("abs", np.nan)))


def test_a_profile_adds_up_each_ops_calls_and_time():
    executor = opreg.Executor(profile=True)
    for name in ("abs", "sign", "abs"):
        executor.execute(op_of(name, [1.0]))
    assert {name: entry.calls for name, entry in executor.profile.items()} == {"abs": 2, "sign": 1}
    assert executor.profile["abs"].seconds > 0


def test_a_profile_counts_the_run_and_not_the_planning_that_compiles(monkeypatch, scratch_registry):
    spent, make_plan = [], planner.make_plan
    monkeypatch.setattr(executor_module, "perf_counter", lambda: sum(spent))
    monkeypatch.setattr(planner, "make_plan", lambda *call: spent.append(100) or make_plan(*call))
    opreg.register_kernel("abs", lambda x: spent.append(1) or abs(x))
    executor = opreg.Executor(profile=True)
    executor.execute(op_of("abs", [1.0]))
    assert (spent, executor.profile["abs"].seconds) == ([100, 1], 1)


def test_a_builder_is_not_mistaken_for_an_op():
    with pytest.raises(opreg.OpError, match="build"):
        opreg.execute(opreg.DynamicCustomOp.builder("abs"))


def test_a_repeated_call_makes_no_new_plan_however_it_is_spelled(monkeypatch):
    x = np.ones((2, 3), "float32")
    planner.plans.clear()
    opreg.ops.reduce_sum(x, [1])
    monkeypatch.setattr(planner, "make_plan", None)
    for axes in ([1], (1,), 1, np.int8(1)):
        assert opreg.ops.reduce_sum(x.copy(), axes).tolist() == [3, 3]


def test_the_plan_cache_is_bounded(monkeypatch):
    monkeypatch.setattr(planner, "MAX_PLANS", 10)
    planner.plans.clear()
    for size in range(50):
        assert opreg.ops.reduce_sum(np.ones(size)) == size
        assert len(planner.plans) <= 10


def test_a_built_op_sees_that_its_array_was_reshaped():
    x = np.ones(6)
    op = op_of("abs", x)
    opreg.execute(op)
    x.resize((2, 3), refcheck=False)
    assert opreg.execute(op)[0].shape == (2, 3)


def test_threads_can_share_plans_and_the_pool():
    def work(seed):
        x = np.random.default_rng(seed).integers(0, 9, (300, 1000))
        return all((opreg.ops.reduce_sum(x, 0) == x.sum(0)).all() for _ in range(30))

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(work, range(16)))
