"""Small random networks of the kinds that people export, and both of PyTorch's ways to do that.

Each function returns a network, and a function from a batch size and a length to its inputs.
"""

import warnings

import numpy as np
import onnxruntime
import torch
import transformers
from torch import nn
from torch.nn import functional

import opreg

SMALL = {
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "intermediate_size": 48,
}


class Applied(nn.Module):
    """Makes one network of some layers and a function that uses them."""

    def __init__(self, function, *layers):
        super().__init__()
        self.function, self.layers = function, nn.ModuleList(layers)

    def forward(self, *inputs):
        return self.function(*inputs)


def tokens(batch, length):
    return torch.randint(50, (batch, length))


def mask(batch, length):
    return (torch.arange(length) < length - torch.arange(batch)[:, None]).long()


def images(batch, length):
    return [torch.randn(batch, 3, 4 * length, 4 * length + 8)]


def bert():
    model = transformers.BertModel(transformers.BertConfig(vocab_size=50, **SMALL))
    network = Applied(lambda ids, mask: model(ids, mask).to_tuple(), model)
    return network, lambda *sizes: [tokens(*sizes), mask(*sizes)]


def with_cache(model):
    """Return a decoder from tokens, a mask and past keys and values, to logits and the new ones."""

    def step(ids, mask, *past):
        cache = transformers.DynamicCache(list(zip(past[::2], past[1::2], strict=True)))
        places = (mask.cumsum(1) - 1)[:, past[0].shape[2] :]
        logits = model(ids, mask, places, cache).logits
        return logits, *(x for layer in cache.layers for x in (layer.keys, layer.values))

    def inputs(batch, length):
        config, earlier = model.config, length + 2
        shape = batch, config.num_key_value_heads, earlier, config.head_dim
        past = [torch.randn(shape) for _ in range(2 * config.num_hidden_layers)]
        return [tokens(batch, length), torch.ones(batch, earlier + length).long(), *past]

    return Applied(step, model), inputs


def decoder():
    config = transformers.LlamaConfig(
        vocab_size=50, num_key_value_heads=2, initializer_range=0.2, **SMALL
    )
    return with_cache(transformers.LlamaForCausalLM(config))


def vit():
    config = transformers.ViTConfig(image_size=16, patch_size=4, **SMALL)
    model = transformers.ViTForImageClassification(config)
    return Applied(lambda x: model(x, interpolate_pos_encoding=True).logits, model), images


def unet():
    def block(inputs, outputs):
        conv = nn.Conv2d(inputs, outputs, 3, padding=1)
        return nn.Sequential(conv, nn.GroupNorm(2, outputs), nn.SiLU())

    first, second, third, up, last = (
        block(3, 4),
        block(4, 8),
        block(8, 8),
        block(16, 4),
        block(8, 2),
    )

    def forward(x):
        fine = first(x)
        coarse = second(functional.max_pool2d(fine, 2))
        y = third(functional.avg_pool2d(coarse, 2))
        y = functional.interpolate(y, scale_factor=2, mode="bilinear", align_corners=True)
        y = up(torch.cat([y, coarse], 1))
        y = functional.interpolate(y, fine.shape[2:], mode="bilinear")
        return last(torch.cat([y, fine], 1))

    return Applied(forward, first, second, third, up, last), images


def detector():
    """Decodes a box for each cell and anchor, and keeps those of the best that pass a threshold."""
    conv = nn.Conv2d(3, 2 * 7, 4, 4)

    def forward(x):
        y = conv(x)
        batch, _, height, width = y.shape
        centres, sides, classes = (
            y.view(batch, 2, 7, height, width).movedim(2, -1).split([2, 2, 3], -1)
        )
        grid = torch.stack(
            torch.meshgrid(torch.arange(height), torch.arange(width), indexing="ij"), -1
        )
        centres, sides = (centres.sigmoid() + grid) * 4, sides.clamp(max=2).exp()
        boxes = torch.cat([centres - sides / 2, centres + sides / 2], -1).flatten(1, 3)
        scores, best = classes.sigmoid().flatten(1).topk(10)
        boxes = boxes.gather(1, (best // 3)[..., None].expand(-1, -1, 4))
        return boxes, scores, best % 3, boxes[scores > scores.mean()]

    return Applied(forward, conv), images


def tagger():
    embedding, last = nn.Embedding(50, 6), nn.Linear(16, 5)
    lstm = nn.LSTM(6, 8, 2, batch_first=True, bidirectional=True)
    network = Applied(
        lambda ids: last(lstm(embedding(ids))[0]).log_softmax(-1), embedding, lstm, last
    )
    return network, lambda *sizes: [tokens(*sizes)]


NETWORKS = [bert, decoder, vit, unet, detector, tagger]


def export(network, inputs, path, dynamo):
    """Write the model, in which each axis that its inputs vary along is dynamic."""
    example, other = inputs(2, 5), inputs(3, 6)
    varying = [
        np.flatnonzero(np.subtract(x.shape, y.shape)).tolist()
        for x, y in zip(example, other, strict=True)
    ]
    names = [f"x{at}" for at in range(len(example))]
    if dynamo:
        axes = {
            "dynamic_shapes": (
                tuple(dict.fromkeys(each, torch.export.Dim.DYNAMIC) for each in varying),
            )
        }
    else:
        axes = {"dynamic_axes": dict(zip(names, varying, strict=True))}
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            network.eval(),
            tuple(example),
            path,
            input_names=names,
            dynamo=dynamo,
            verbose=False,
            **axes,
        )
    return path


def runners(path):
    """Return two functions from feeds to a list of outputs: by opreg, and by ONNX Runtime."""
    graph, session = opreg.interop.onnx.load(path), onnxruntime.InferenceSession(path)
    names = [y.name for y in session.get_outputs()]
    return lambda feeds: [*map(graph.run(feeds).get, names)], lambda feeds: session.run(
        names, feeds
    )


def assert_agree(path, all_feeds, tolerance=1e-4):
    """The error of an element is held against the largest in its output."""
    ours, theirs = runners(path)
    for feeds in all_feeds:
        for found, wanted in zip(ours(feeds), theirs(feeds), strict=True):
            most = tolerance * abs(wanted).max() * (wanted.dtype.kind == "f")
            np.testing.assert_allclose(found, wanted, 0, most, strict=True)


def feeds_of(tensors):
    return {f"x{at}": np.asarray(x) for at, x in enumerate(tensors)}


def generated(run, feeds, count):
    """Return the likeliest next tokens, one after another, from a decoder with a cache."""
    made = []
    for _ in range(count):
        logits, *past = run(feeds)
        made.append(int(logits[0, -1].argmax()))
        feeds = feeds_of([[made[-1:]], np.ones((1, past[0].shape[2] + 1), np.int64), *past])
    return made


def prompted(inputs, ids):
    """Return a decoder's first feeds, with an empty cache."""
    return feeds_of([[ids], [[1] * len(ids)], *(x[:, :, :0] for x in inputs(1, 1)[2:])])


def assert_exports_again(path, cases, folder):
    """Import a model and save it, and have ONNX Runtime run both."""
    opreg.interop.onnx.save(opreg.interop.onnx.load(path), again := folder / "again.onnx")
    sessions = [onnxruntime.InferenceSession(str(file)) for file in (again, path)]
    for feeds in cases:
        for found, wanted in zip(*(each.run(None, feeds) for each in sessions), strict=True):
            np.testing.assert_allclose(found, wanted, 1e-4, 1e-4, strict=True)
