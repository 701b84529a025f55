"""Input past a stated limit is refused, in a process whose memory and CPU time are capped."""

import json
import textwrap
import zipfile
from functools import partial, reduce

import numpy as np
import onnx.parser
import pytest

import opreg
from opreg.graph.assembly import MAX_OPERATIONS
from opreg.spec.arguments import LISTS
from opreg.spec.binding import name_inputs
from tests.support import OPS, ROOT, SCALE_SPEC, builder_of, example_call

CAPPED = """
import resource, numpy as np, opreg
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
def infer(path="op.toml", shape="int8[2]"):
    opreg.infer(opreg.load(path)[0].name, [shape])
try:
{}
except opreg.OpError as error:
    print(error)
"""
SPEC = SCALE_SPEC.replace('kernel = "scale.c"', "").replace('["float32", "float64"]', '"any"')


@pytest.fixture
def refusal(python):
    return lambda code: python(CAPPED.format(textwrap.indent(code, " ")), OPENBLAS_NUM_THREADS="1")


def chain(first, step, length):
    rules = [first, *(step.replace("@", f"a{n}") for n in range(length))]
    return "".join(f'let.a{n} = "{rule}"\n' for n, rule in enumerate(rules))


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (f'let.a = "{"-" * 900}1"', "may nest 32 levels"),
        (f'let.a = "{"(" * 400}1{")" * 400}"', "cannot parse"),
        (f'let.a = "{"1+" * 600}1"', "may have 1000 characters"),
        ('let.a = "x.size ** 9 ** 9"', "overflows int64"),
        (chain("x.size", "@ * @", 60), "overflows int64"),
        (chain("[x.size]", "[*@, *@]", 60), "1024 items"),
        (chain("[x.size]", "[@, @]", 60) + 'let.same = "a59 == a60"', "1024 items"),
        (chain("[x.size]", "[@]", 5000), "nest"),
        ('let.a = "other_axes(2 ** 40, [])"', "1024 items"),
        (f"doc = {'[' * 100_000}", "nests too deeply"),
    ],
    ids=range(10),
)
def test_a_spec_cannot_run_away(refusal, tmp_path, lines, words):
    (tmp_path / "op.toml").write_text(f"{SPEC}\n{lines}")
    assert words in refusal("infer()")


def test_a_spec_is_not_read_beyond_its_size_limit(refusal):
    assert "may have 262144 bytes" in refusal("infer('/dev/zero')")


def test_a_rank_beyond_8_is_refused(refusal):
    assert "highest rank is 8" in refusal("opreg.ops.abs(np.ones([1] * 9))")


def test_no_op_is_slow_to_refuse_a_list_that_is_far_too_long(refusal):
    code = f"""\
import sys; sys.path.append({str(ROOT)!r})
from opreg.spec.arguments import LISTS
from tests.support import OPS, example_call
for call in map(example_call, OPS):
    for name, argument in call.spec.arguments.items():
        for items in ([1] * 20_000, [*range(1, 20_000)], range(2**62)) * (argument.kind in {LISTS}):
            try:
                type(call)(call.spec, call.inputs, call.arguments | {{name: items}}).run()
                print("accepted", call.spec.name, name)
            except opreg.OpError as error:
                assert len(str(error)) < 2000, str(error)[:200]
print("done")"""
    assert refusal(code) == "done"


TOO_LARGE = f"a graph may have {MAX_OPERATIONS} operations"


def test_a_graph_stops_growing_at_its_limit(refusal):
    code = """\
graph = opreg.Graph()
x = graph.placeholder("x", ())
graph._assembly.calls *= opreg.graph.assembly.MAX_OPERATIONS
abs(x)"""
    assert TOO_LARGE in refusal(code)


def test_a_saved_graph_with_too_many_operations_is_refused(refusal, tmp_path):
    operations = [{"kind": "shape"}] * (MAX_OPERATIONS + 1)
    with zipfile.ZipFile(tmp_path / "large", "w") as archive:
        archive.writestr("graph.json", json.dumps({"format": 1, "operations": operations}))
    assert TOO_LARGE in refusal("opreg.Graph.load('large')")


def test_a_graph_def_with_too_many_nodes_is_refused(refusal, tmp_path):
    (tmp_path / "large").write_bytes(b"\n\3\n\1x" * (MAX_OPERATIONS + 1))
    assert TOO_LARGE in refusal("opreg.interop.tensorflow.load('large')")


@pytest.mark.parametrize(("last", "words"), [("Abs", TOO_LARGE), ("my.f0", "calls itself")])
def test_onnx_functions_cannot_multiply_past_the_limit(refusal, tmp_path, last, words):
    opsets = 'opset_import: ["": 18, "my": 1]'
    text = f"<ir_version: 9, {opsets}> g (float x) => (float y) {{ y = my.f0(x) }}"
    for n, op in enumerate([*(f"my.f{n}" for n in range(1, 40)), last]):
        text += f'<domain: "my", {opsets}> f{n} (x) => (y) {{ t = {op}(x) y = {op}(t) }}'
    (tmp_path / "model").write_bytes(onnx.parser.parse_model(text).SerializeToString())
    assert words in refusal("opreg.interop.onnx.load('model')")


@pytest.mark.parametrize(
    ("calls", "last", "words"),
    [(2, "", TOO_LARGE), (1, "f0", "f0 calls itself"), (1, "", "may nest 32 deep")],
)
def test_tensorflow_functions_cannot_either(refusal, tmp_path, calls, last, words):
    def call(name, callee):
        attribute = f'attr {{ key: "f" value {{ func {{ name: "{callee}" }} }} }}'
        return f'{{ name: "{name}" op: "PartitionedCall" {attribute} }}'

    functions = ""
    for n, callee in enumerate([*(f"f{n}" for n in range(1, 40)), last]):
        body = " ".join(f"node_def {call(f'c{k}', callee)}" for k in range(calls))
        functions += f'function {{ signature {{ name: "f{n}" }} {body} }} '
    (tmp_path / "model").write_text(f"node {call('y', 'f0')} library {{ {functions} }}")
    assert words in refusal("opreg.interop.tensorflow.load('model')")


@pytest.mark.parametrize(
    ("add", "words"),
    [
        (lambda graph: graph.placeholder("x", [1] * 9), "placeholder x: the highest rank is 8"),
        (lambda graph: graph.placeholder("x", ["N", 2**70]), "placeholder x: .* overflows int64"),
        (lambda graph: graph.placeholder("x", [0, 2**40, 2**40]), "overflows int64"),
        (lambda graph: graph.placeholder("x", [10**5000]), "overflows int64"),
        (lambda graph: graph.variable("w", np.ones([1] * 9)), "the highest rank is 8"),
        (lambda graph: graph.constant(np.ones([1] * 9)), "the highest rank is 8"),
    ],
)
def test_a_graph_takes_no_tensor_that_no_op_could(add, words):
    graph = opreg.Graph()
    with pytest.raises(opreg.OpError, match=words):
        add(graph)
    assert repr(graph) == "<Graph of 0 nodes>"


DEEP = reduce(lambda inner, _: [inner], range(5000), 1)


@pytest.mark.parametrize("name", OPS)
def test_a_list_that_nests_too_deeply_is_refused_as_any_argument(name):
    call = example_call(name)
    for argument in call.spec.arguments:
        named = call.arguments | {argument: DEEP}
        given = name_inputs(call.spec, call.inputs) | named
        builder = builder_of(call)
        for attempt in (
            partial(getattr(opreg.ops, name), **given),
            partial(getattr(opreg.Graph().ops, name), **given),
            partial(opreg.infer, name, call.inputs, **named),
            partial(builder.build().with_properties, {argument: DEEP}),
            builder.set_arguments(**named).build,
        ):
            with pytest.raises(opreg.OpError, match=f"{argument}.* nests too deeply"):
                attempt()


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: opreg.ops.abs(DEEP),
        lambda: opreg.infer("abs", ["int8[1]"], DEEP),
        lambda: opreg.infer("reshape", ["int8[1]"], DEEP),
        lambda: opreg.infer("im2col", ["int8[1, 1, 1, 1]"], DEEP),
        lambda: opreg.TensorType(DEEP, "int8"),
        lambda: opreg.TensorType([1], DEEP),
        lambda: opreg.Conv2DConfig(kH=DEEP),
        lambda: opreg.layers.GlobalPooling(pooling_dimensions=DEEP),
        lambda: opreg.Graph().placeholder("x", DEEP),
        lambda: opreg.Graph().placeholder(DEEP, [1]),
        lambda: opreg.Graph().variable(DEEP, 1.0),
        lambda: opreg.Graph().run({}, DEEP),
        lambda: opreg.interop.onnx.load(DEEP),
        lambda: opreg.default_registry[DEEP],
        lambda: opreg.execute(DEEP),
        lambda: opreg.interop.torch.op("reshape")([1.0], DEEP),
        lambda: opreg.interop.jax.op("reshape")([1.0], DEEP),
    ],
)
def test_such_a_list_is_refused_anywhere_else(attempt):
    with pytest.raises(opreg.OpError):
        attempt()
