"""Damaged saved graphs. Each must be refused with an OpError, or else load, print, run and save."""

import json
import zipfile
from functools import cache

import numpy as np

import opreg

JUNK = [
    None,
    True,
    0,
    1,
    -1,
    3,
    2**31,
    2**63,
    1.5,
    "",
    "x",
    "_1",
    "N",
    "a b",
    [],
    [[]],
    [1, -1],
    {},
]
FEEDS = {"x": np.ones((2, 2, 4, 4), "float32"), "any": np.ones(3, "float32"), "axes": [1]}


@cache
def original(folder):
    """Return the members of a file that has every kind of operation."""
    graph = opreg.Graph()
    ops, x = graph.ops, graph.placeholder("x", ("N", 2, None, 4))
    weights = graph.variable("w", np.ones((4, 2, 3, 3), "float32"))
    y = ops.space_to_depth(ops.relu(ops.conv(x, weights, padding=1)), 2, "NCHW")
    y = ops.reshape(ops.concat([y, y * 2], 1), graph.shape_of(ops.concat([y, y], 1)))
    y = ops.gather(ops.global_pool(y, "pnorm", pnorm=3), [0, 2], 1)
    unknown = graph.placeholder("any", None)
    summed = ops.reduce_sum(y, graph.placeholder("axes", [1], "int64"))
    loss = graph.output("loss", ops.reduce_sum(summed) * unknown)
    graph.output("dw", graph.gradients(loss)["w"])
    graph.run(FEEDS)
    graph.save(folder / "graph")
    with zipfile.ZipFile(folder / "graph") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def places(value):
    """Yield each container in a JSON value with each of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def damaged_index(dice, text):
    index = json.loads(text)
    everywhere = list(places(index))
    for container, key in dice.sample(everywhere, dice.randint(1, 2)):
        alike = [c[k] for c, k in everywhere if k == key and not isinstance(c[k], dict | list)]
        container[key] = dice.choice(dice.choice([JUNK, alike or JUNK]))
    container, key = dice.choice(everywhere)
    if dice.random() < 0.2:
        del container[key]
    return json.dumps(index)


def damaged_bytes(dice, content):
    content, at = bytearray(content), dice.randrange(len(content))
    end = dice.choice([at + 1] * 6 + [at, at + 4, len(content)])
    content[at:end] = dice.choice([dice.randbytes(1), b"9", b"\xff" * 4, b""])
    return bytes(content)


def outcome(dice, folder):
    members, path = dict(original(folder)), folder / "damaged"
    harm, name = dice.random(), dice.choice(list(members))
    if harm < 0.7:
        members["graph.json"] = damaged_index(dice, members["graph.json"])
    elif harm < 0.85:
        members[name] = damaged_bytes(dice, members[name])
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    if harm >= 0.85:
        path.write_bytes(damaged_bytes(dice, path.read_bytes()))
    try:
        graph = opreg.Graph.load(path)
    except (opreg.OpError, MemoryError):
        return "refused"
    graph.save(path)
    assert str(opreg.Graph.load(path)).count("\n") == str(graph).count("\n")
    try:
        results = graph.run({name: FEEDS.get(name, 1) for name in graph.inputs})
    except (opreg.OpError, MemoryError):
        return "loaded"
    if harm >= 0.85:  # the zip's checksums guard every member
        expected = opreg.Graph.load(folder / "graph").run(FEEDS)
        np.testing.assert_equal(results, expected)
    return "ran"
