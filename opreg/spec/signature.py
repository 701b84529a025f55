"""How an op is presented: the Python signature and the description that its spec implies."""

from collections.abc import Sequence
from functools import lru_cache
from inspect import Parameter, Signature, cleandoc

from opreg.spec.arguments import Argument
from opreg.spec.binding import parameters
from opreg.spec.dtype_rules import type_rule
from opreg.spec.model import OpSpec
from opreg.spec.tensors import Input, Output

_ANNOTATIONS = {
    **dict.fromkeys(("int", "axis"), "int"),
    **dict.fromkeys(("pair", "ints"), "int | Sequence[int]"),
    "axes": "int | Sequence[int] | Literal['none']",
    "pairs": "int | Sequence[int | Sequence[int]]",
    "real": "float",
    "reals": "float | Sequence[float]",
    "text": "str",
    "flag": "bool",
    "dtype": "DTypeLike | int",
}


@lru_cache(maxsize=1024)
def signature(spec: OpSpec) -> Signature:
    """Return the signature of the op's function."""
    found = {
        p.name: p for p in (*map(_input, spec.inputs), *map(_argument, spec.arguments.values()))
    }
    result = "tuple[NDArray[Any], ...]" if spec.gives_tuple else "NDArray[Any]"
    given = result.replace(", ...", " | None, ...")
    out = Parameter("out", Parameter.KEYWORD_ONLY, default=None, annotation=f"{given} | None")
    return Signature([*(found[name] for name in parameters(spec)), out], return_annotation=result)


def _parameter(name: str, annotation: str, required: bool, default: object = None) -> Parameter:
    return Parameter(
        name,
        Parameter.POSITIONAL_OR_KEYWORD,
        default=Parameter.empty if required else default,
        annotation=annotation if required or default is not None else f"{annotation} | None",
    )


def _input(declared: Input) -> Parameter:
    annotation = "Sequence[ArrayLike]" if declared.variadic else "ArrayLike"
    return _parameter(declared.name, annotation, not declared.optional)


def _argument(argument: Argument) -> Parameter:
    annotation = _ANNOTATIONS.get(argument.kind, f"Literal{list(argument.enum)} | int")
    return _parameter(argument.name, annotation, argument.required, argument.default)


def brief_signature(spec: OpSpec) -> str:
    """Return the name and the parameters, with their defaults but not their types."""
    plain = [p.replace(annotation=p.empty) for p in signature(spec).parameters.values()]
    return f"{spec.name}{Signature(plain)}"


def summary(spec: OpSpec) -> str:
    """Return the first paragraph of the spec's doc, on one line."""
    return " ".join(spec.doc.strip().partition("\n\n")[0].split())


def sections(spec: OpSpec) -> dict[str, list[tuple[str, str]]]:
    """Return what there is to say of an op beyond its doc: by title, a name and a line for each."""
    found = {
        "Inputs": [(given.name, describe_tensor(spec, given)) for given in spec.inputs],
        "Arguments": [(name, describe_argument(spec, a)) for name, a in spec.arguments.items()],
        "Outputs": [(output.name, describe_tensor(spec, output)) for output in spec.outputs],
        "Where": [(name, str(rule)) for name, rule in spec.let.items()]
        + [
            (name, "found by the kernel" + f", at most {dim.max}" * bool(dim.max))
            for name, dim in spec.dynamic.items()
        ],
        "Requires": [(str(needed.that), needed.message) for needed in spec.require],
        "Body": spec.body.rows() if spec.body else [],
        "Gradients": [(name, str(rule)) for name, rule in spec.gradient.items()],
        "Independent axes": [("every tensor", "all")]
        if spec.independent == "all"
        else [(name, str(rule)) for name, rule in spec.independent.items()],
        "Traits": spec.traits.rows(),
        "Tolerance": spec.tolerance.rows(),
        "Also": [(alias, "an alias") for alias in spec.aliases]
        + [("call_inplace", "allowed" + _overwritten(spec))] * bool(spec.in_place)
        + [("warning", spec.warning)] * bool(spec.warning)
        + [("impure", "never folded, merged or dropped")] * (not spec.pure)
        + [(op, "imported from TensorFlow") for claim in spec.tensorflow for op in claim.op]
        + [(op, "imported from ONNX") for claim in spec.onnx for op in claim.op],
    }
    return {title: rows for title, rows in found.items() if rows}


def _overwritten(spec: OpSpec) -> str:
    pairs = spec.in_place.items() if isinstance(spec.in_place, dict) else ()
    return "".join(f", {output} over {given}" for output, given in pairs)


def docstring(spec: OpSpec) -> str:
    """Return the spec's doc, followed by its sections."""
    lists = (
        "\n".join([f"{title}:", *(f"    {name}: {text}" for name, text in rows)])
        for title, rows in sections(spec).items()
    )
    return "\n\n".join(filter(None, [cleandoc(spec.doc), *lists]))


def example_lines(spec: OpSpec) -> list[str]:
    """Return each of the spec's examples as a call and its outcome."""
    lines = []
    for example in spec.examples:
        given = [*example.inputs, *(f"{name}={v!r}" for name, v in example.arguments.items())]
        outcome = ", ".join(example.outputs) or f"error: {example.error}"
        lines.append(f"{spec.name}({', '.join(given)}) -> {outcome}")
    return lines


def describe_tensor(spec: OpSpec, tensor: Input | Output) -> str:
    """Return a line on the dtype and shape of an input or output."""
    facts = [
        str(tensor.type or "as the body gives")
        if isinstance(tensor, Output)
        else _dtypes(spec, tensor)
    ]
    if isinstance(tensor.shape, dict):
        facts.append(" or ".join(f"{rule} for {case}" for case, rule in tensor.shape.items()))
    elif tensor.shape:
        facts.append(str(tensor.shape))
    if isinstance(tensor, Input):
        facts += [f"converted to {tensor.convert}"] if tensor.convert else []
        facts += ["optional"] * tensor.optional + ["one or more"] * tensor.variadic
        facts += ["only its shape is used"] * tensor.shape_only
    else:
        facts += [f"{tensor.count} of them"] * bool(tensor.count)
        facts += [f"only with {tensor.when}"] * bool(tensor.when)
        facts += ["saved for the gradient alone"] * tensor.saved
    return _line(facts, tensor.doc)


def _dtypes(spec: OpSpec, declared: Input) -> str:
    if declared.type is None:
        return "any that the body takes"
    rule = type_rule(spec, declared)
    accepted = rule if isinstance(rule, str) else " or ".join(rule)
    return f"{declared.type} ({accepted})" if declared.type in spec.types else accepted


def describe_argument(spec: OpSpec, argument: Argument) -> str:
    """Return a line on an argument's position, kind, range and default."""
    choices = " or ".join(f"{name} ({code})" for code, name in enumerate(argument.enum))
    as_input = f" or as input {argument.input}" * (argument.input is not None)
    facts = [_position(spec, argument) + as_input, choices or argument.kind]
    facts += [f"{argument.length} items"] if argument.length else []
    facts += [f"at least {argument.min}"] if argument.min is not None else []
    facts += [f"at most {argument.max}"] if argument.max is not None else []
    if not argument.required:
        default = argument.otherwise or argument.default
        nothing = "none" if argument.optional else "all"
        facts.append(f"default {nothing if default is None else default}")
    return _line(facts, argument.doc)


def _position(spec: OpSpec, argument: Argument) -> str:
    for letter, declared in (("I", spec.iargs), ("T", spec.targs), ("B", spec.bargs)):
        start = 0
        for other in declared:
            if other is argument:
                last = f"{letter}{start + argument.width - 1}"
                rest = {0: " on", 1: "", 2: f" and {last}"}.get(argument.width, f" to {last}")
                return f"{letter}{start}{rest}"
            start += other.width
    return "by name"


def _line(facts: Sequence[str], doc: str) -> str:
    return " ".join(f"{', '.join(facts)}. {doc}".split())
