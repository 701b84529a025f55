"""Attention in NumPy."""

from typing import Any

import numpy as np

from opreg.dtypes import Array


def _cleared(x: Array, mask: Array | None) -> Array:
    if mask is None:
        return x
    is_kept = np.expand_dims(mask, tuple(range(1, x.ndim - 1)))
    return np.where(is_kept, x, np.nan_to_num(x, posinf=0, neginf=0))


def dot_product_attention(
    queries: Array, keys: Array, values: Array, mask: Array | None, scaled: bool, with_weights: bool
) -> Any:
    scores = np.einsum("...fk,...fq->...kq", _cleared(keys, mask), queries)
    scores = scores / np.sqrt(max(keys.shape[-2], 1), dtype=keys.dtype) if scaled else scores
    if mask is not None:
        penalty = (mask.astype(scores.dtype) - 1) * 1e9
        scores = scores + np.expand_dims(penalty, (*range(1, keys.ndim - 2), -1))
    weights = np.exp(scores - scores.max(-2, keepdims=True, initial=-np.inf))
    weights /= weights.sum(-2, keepdims=True)
    y = np.einsum("...vk,...kq->...vq", _cleared(values, mask), weights)
    return (y, weights) if with_weights else y


def multi_head_dot_product_attention(mask: Array | None, wo: Array, **names: Any) -> Any:
    given = names["queries"], _cleared(names["keys"], mask), _cleared(names["values"], mask)
    q, k, v = (
        np.einsum("hpf,nft->nhpt", names[w], x)
        for w, x in zip(("wq", "wk", "wv"), given, strict=True)
    )
    heads, weights = dot_product_attention(q, k, v, mask, names["scaled"], True)
    y = np.einsum("hvo,nhvq->noq", wo.reshape(*heads.shape[1:3], wo.shape[1]), heads)
    return (y, weights) if names["with_weights"] else y
