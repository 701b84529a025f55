"""Embeds sentences with MiniLM, and ranks them by how near they are to a query.

Run it as `python -m examples.rank_sentences [QUERY [SENTENCE...]]`. The model is on Hugging Face.
"""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

import opreg
from opreg import ops

MODEL = "Xenova/all-MiniLM-L6-v2"
QUERY = "What should I cook for dinner?"
SENTENCES = [
    "The train to Lisbon leaves at half past six.",
    "Fry the onions slowly, then add the rice and the stock.",
    "Interest rates rose for the third time this year.",
    "A pot of lentil soup makes an easy evening meal.",
    "The goalkeeper saved two penalties.",
]


def tokenised(sentences: Sequence[str]) -> dict[str, Any]:
    """Return the model's inputs, padded to the longest sentence."""
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.enable_padding()
    rows = tokenizer.encode_batch(list(sentences))
    fields = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}
    return {name: np.array([getattr(row, field) for row in rows]) for name, field in fields.items()}


def embedded(sentences: Sequence[str]) -> Any:
    """Return a unit vector for each sentence: the mean of its tokens' states."""
    graph = opreg.interop.onnx.load(hf_hub_download(MODEL, "onnx/model.onnx"))
    mask = ops.unsqueeze(graph["attention_mask"], [2])
    means = ops.global_pool(graph["last_hidden_state"], "avg", mask, axes=[1])
    graph.output("embeddings", means / ops.reduce_norm2(means, 1, True))
    return graph.run(tokenised(sentences), "embeddings")["embeddings"]


def ranked(query: str, sentences: Sequence[str]) -> list[tuple[float, str]]:
    """Return each sentence with its cosine to the query, the nearest first."""
    wanted, *others = embedded([query, *sentences])
    return sorted(zip(ops.matmul(others, wanted).tolist(), sentences, strict=True), reverse=True)


if __name__ == "__main__":
    print(query := sys.argv[1] if sys.argv[1:] else QUERY)
    for cosine, sentence in ranked(query, sys.argv[2:] or SENTENCES):
        print(f"{cosine:6.2f}  {sentence}")
