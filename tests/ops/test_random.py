import numpy as np
import pytest
from scipy import stats

from opreg import ops
from opreg.testing.kernel_checks import machine

SIZE = 100_003


def test_the_generator_gives_the_published_words_for_a_key_and_counter_of_0():
    words = [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]
    assert (ops.random_uniform([4]) * 2**24).tolist() == [word >> 8 for word in words]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_values_have_their_distribution(dtype):
    uniform = ops.random_uniform([SIZE], -2, 3, seed=1, dtype=dtype)
    assert stats.kstest(uniform, stats.uniform(-2, 5).cdf).pvalue > 0.001
    normal = ops.random_normal([SIZE], 1, 4, seed=1, dtype=dtype)
    assert stats.kstest(normal, stats.norm(1, 4).cdf).pvalue > 0.001
    ones = ops.random_bernoulli(0.3, [SIZE], seed=1, dtype=dtype).sum()
    assert stats.binomtest(int(ones), SIZE, 0.3).pvalue > 0.001
    dropped = ops.dropout(np.ones(SIZE, dtype), 0.25, seed=1)
    assert set(dropped) == {0, 4}
    assert stats.binomtest(np.count_nonzero(dropped), SIZE, 0.25).pvalue > 0.001


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_neighbours_are_correlated_no_more_often_than_by_chance(dtype):
    rows = np.stack([ops.random_normal([10_000], seed=seed, dtype=dtype) for seed in range(300)])
    chances = stats.pearsonr(rows[:, 1:], rows[:, :-1], axis=1).pvalue
    assert stats.kstest(chances, "uniform").pvalue > 0.001


def test_rounding_to_few_bits_never_reaches_the_upper_bound():
    assert ops.random_uniform([SIZE], dtype="float16").max() < 1


@pytest.mark.parametrize(
    "draw",
    [
        lambda **key: ops.random_uniform([SIZE], **key),
        lambda **key: ops.random_normal([SIZE], **key),
        lambda **key: ops.random_bernoulli(0.5, [SIZE], **key),
        lambda **key: ops.dropout(np.ones(SIZE), 0.5, **key),
    ],
)
def test_values_follow_the_seed_and_the_step_but_not_the_threads(draw):
    first = draw(seed=1, step=2)
    for threads in (1, 3, 7):
        with machine(threads):
            np.testing.assert_array_equal(draw(seed=1, step=2), first)
    for seed, step in ((2, 2), (1, 3), (2, 1), (1 + 2**32, 2), (1, 2 + 2**32)):
        assert stats.pearsonr(draw(seed=seed, step=step), first).pvalue > 0.001


@pytest.mark.parametrize(("distribution", "law"), [("uniform", "uniform"), ("normal", "norm")])
def test_noise_is_new_at_every_call(distribution, law):
    first, second = (ops.noise(np.empty(SIZE, "float32"), distribution) for _ in range(2))
    # With no seed, only bounds that chance never passes will do.
    assert stats.kstest(first, law).pvalue > 1e-12
    assert stats.pearsonr(first, second).pvalue > 1e-12
