"""Pretrained models from Hugging Face, against ONNX Runtime. `make test-pretrained` runs these."""

import numpy as np
import pytest
import torch
import transformers
from huggingface_hub import hf_hub_download

from examples import rank_sentences
from tests.interop import exported

pytestmark = pytest.mark.pretrained
BATCHES = [rank_sentences.SENTENCES, ["A short one."]]


def test_minilm(tmp_path):
    path = hf_hub_download(rank_sentences.MODEL, "onnx/model.onnx")
    exported.assert_agree(path, map(rank_sentences.tokenised, BATCHES))
    exported.assert_exports_again(path, map(rank_sentences.tokenised, BATCHES), tmp_path)


def test_quantised_minilm():
    """A last bit can tip a rounding to 8 bits, so the two drift; but less than from the floats."""
    ours, theirs = exported.runners(
        hf_hub_download(rank_sentences.MODEL, "onnx/model_quantized.onnx")
    )
    _, plain = exported.runners(hf_hub_download(rank_sentences.MODEL, "onnx/model.onnx"))
    for feeds in map(rank_sentences.tokenised, BATCHES):
        (found,), (wanted,), (exact,) = ours(feeds), theirs(feeds), plain(feeds)
        assert np.linalg.norm(found - wanted) < np.linalg.norm(exact - wanted) / 2


def test_the_example_puts_the_sentences_on_food_first():
    best = rank_sentences.ranked(rank_sentences.QUERY, rank_sentences.SENTENCES)[:2]
    assert {sentence for _, sentence in best} == set(rank_sentences.SENTENCES[1::2])


def test_a_piper_voice_without_its_noise():
    path = hf_hub_download(
        "rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
    )
    rng, scales = np.random.default_rng(0), np.float32([0, 1, 0])
    phonemes = (rng.integers(14, 60, (1, length)) for length in (9, 40))
    feeds = [{"input": x, "input_lengths": np.array([x.size]), "scales": scales} for x in phonemes]
    exported.assert_agree(path, feeds, 1e-3)


@pytest.mark.parametrize("dynamo", [False, True], ids=["traced", "dynamo"])
def test_smollm2_token_for_token(dynamo, tmp_path):
    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    tokenizer, (network, inputs) = (
        transformers.AutoTokenizer.from_pretrained(name),
        exported.with_cache(model),
    )
    path = exported.export(network, inputs, tmp_path / "model.onnx", dynamo)
    feeds = exported.prompted(inputs, tokenizer("The capital of France is").input_ids)
    ours, theirs = (exported.generated(run, feeds, 8) for run in exported.runners(path))
    assert ours == theirs
    assert "Paris" in tokenizer.decode(ours)
