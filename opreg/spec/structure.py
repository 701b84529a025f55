"""Checks that the parts of a spec fit together. `names` checks what its rules refer to."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from opreg.errors import SpecError, about, did_you_mean
from opreg.shapes.tensor_type import expected_dims, split_tensor_type
from opreg.spec.body import Body
from opreg.spec.claims import Claim
from opreg.spec.fields import names_in
from opreg.spec.tensors import Draw, Input, Output, allowed_dtypes

if TYPE_CHECKING:
    from opreg.spec.model import OpSpec

MAX_ELEMENT_INPUTS = 32


def check_structure(spec: OpSpec) -> None:
    """Raise SpecError for the first part that does not fit, naming its field."""
    if not spec.outputs:
        raise SpecError("outputs: an op needs at least one")
    if len({spec.name, *spec.aliases}) <= len(spec.aliases):
        raise SpecError("aliases: each must differ from the name and from the others")
    _check_arguments(spec)
    _check_inputs(spec)
    _check_outputs(spec)
    if spec.body:
        _check_body(spec, spec.body)
    with about("gradient"):
        names = [name for key in spec.gradient for name in names_in(key)]
        for at, name in enumerate(names):
            _one_of(name, [declared.name for declared in spec.inputs], "an input")
            if name in names[:at]:
                raise SpecError(f"{name} has two rules")
    with about("draw"):
        for name, draw in spec.draw.items():
            _check_draw(spec, name, draw)
    with about("in_place"):
        _check_in_place(spec)
    for field, stated in (("independent", spec.independent), ("traits", spec.traits.rows())):
        if stated and spec.dynamic:
            raise SpecError(f"{field}: this cannot hold of an op whose kernel finds a size")
    if spec.traits.rows() and (spec.counted or not spec.pure or not spec.inputs):
        raise SpecError("traits: they are for a pure op with inputs and one output")
    if spec.positional is not None and not callable(spec.positional):
        with about("positional"):
            _one_of(
                spec.positional, spec.rules.functions if spec.rules else (), "in the rules file"
            )
    for field in ("tensorflow", "onnx"):
        with about(field):
            for claim in getattr(spec, field):
                _check_claim(spec, claim)
    if any(kernel and kernel.is_element for kernel in (spec.kernel, *spec.platform_kernels)):
        _check_element(spec)
    if spec.kernel and spec.kernel.when:
        raise SpecError("kernel.when: only platform_kernels may be conditional")
    for index, example in enumerate(spec.examples):
        with about(f"examples[{index}].inputs"):
            for text in example.inputs:
                split_tensor_type(text)
        with about(f"examples[{index}].outputs"):
            for text in example.outputs:
                expected_dims(split_tensor_type(text)[1])


def _one_of(name: object, choices: Collection[str], what: str) -> None:
    if not isinstance(name, str) or name not in choices:
        raise SpecError(f"{name!r} is not {what}{did_you_mean(name, choices)}")


def _check_draw(spec: OpSpec, name: str, draw: Draw) -> None:
    is_input = name not in spec.arguments
    if is_input:
        _one_of(name, [declared.name for declared in spec.inputs], "an input or an argument")
    if (bool(draw.below), not draw.among) != (is_input, is_input):
        raise SpecError(f"{name}: an input takes below, and an argument among")
    for value in draw.among:
        spec.arguments[name].accept(value)


def _check_claim(spec: OpSpec, claim: Claim) -> None:
    allowed_dtypes(claim.types)
    for name in claim.inputs:
        _one_of(name, [*(i.name for i in spec.inputs), *spec.arguments], "an input or argument")
    for name in (*claim.attributes.values(), *claim.arguments):
        _one_of(name, spec.arguments, "an argument")
    for name, value in claim.arguments.items():
        spec.arguments[name].accept(value)


def _check_body(spec: OpSpec, body: Body) -> None:
    for index, output in enumerate(spec.outputs if body.entries else ()):
        with about(f"outputs[{index}]"):
            _one_of(output.name, body.entries, "an entry of the body")
    for kernel in filter(None, (spec.kernel, *spec.platform_kernels)):
        if not (kernel.python or kernel.elem or spec.types or spec.outputs[0].type):
            raise SpecError("kernel: C needs an element type; declare one in types")


def _check_in_place(spec: OpSpec) -> None:
    if spec.in_place and (spec.dynamic or spec.counted or not spec.inputs):
        raise SpecError("it needs inputs, and outputs whose number and sizes are known")
    pairs = spec.in_place if isinstance(spec.in_place, dict) else {}
    inputs = [x.name for x in spec.inputs if not (x.variadic or x.shape_only)]
    for output, given in pairs.items():
        _one_of(output, [y.name for y in spec.outputs if not y.saved], "an output that callers get")
        _one_of(given, inputs, "an input that is one array")
        if [*pairs.values()].count(given) > 1:
            raise SpecError(f"{given} cannot be two outputs")


def _check_element(spec: OpSpec) -> None:
    is_one = len(spec.outputs) == 1 and not (spec.counted or spec.dynamic)
    if not is_one or not 0 < len(spec.inputs) <= MAX_ELEMENT_INPUTS:
        raise SpecError(
            f"kernel: an element has one output of a known size, and an input, but"
            f" {MAX_ELEMENT_INPUTS} inputs at most"
        )
    for x in spec.inputs:
        if x.optional or x.variadic or x.shape_only:
            raise SpecError(f"kernel: an element needs one value of each input, and so of {x.name}")


def _check_arguments(spec: OpSpec) -> None:
    for index, argument in enumerate(spec.iargs):
        if argument.kind in ("real", "reals"):
            raise SpecError(f"iargs[{index}]: a real number belongs in targs")
    for field, kinds in (("targs", ("real", "reals")), ("bargs", ("flag",))):
        if any(argument.kind not in kinds for argument in getattr(spec, field)):
            raise SpecError(f"{field}: every one must be of kind {' or '.join(kinds)}")
    for field, label in (("iargs", "IArgs"), ("targs", "TArgs")):
        for index, argument in enumerate(declared := getattr(spec, field)):
            with about(f"{field}[{index}]"):
                if argument.kind in ("pairs", "text") or (argument.length and not argument.width):
                    raise SpecError("text, pairs, and a list whose length varies, belong in args")
                if not argument.width and argument is not declared[-1]:
                    raise SpecError(f"a list takes all the {label} left, so it must be last")
    for argument in spec.arguments.values():
        with about(argument.name):
            if argument.kind in ("axis", "axes") and not spec.inputs:
                raise SpecError("an axis is one of an input's, and this op has no inputs")
            if argument.of:
                _one_of(
                    argument.of, [i.name for i in spec.inputs if not i.optional], "a required input"
                )
            if argument.type:
                _one_of(argument.type, spec.types, "declared in types")
            if argument.input is not None and (
                argument.input < len(spec.inputs) or spec.is_variadic
            ):
                raise SpecError("input must be a position after all of the op's own inputs")
    with about("switch"):
        for name in spec.switches:
            _one_of(name, [a.name for a in spec.arguments.values() if a.enum], "an enum")
            if spec.arguments[name].optional:
                raise SpecError(f"{name} chooses the shapes, so its default cannot be none")


def _check_inputs(spec: OpSpec) -> None:
    for variable, rule in spec.types.items():
        with about(f"types.{variable}"):
            allowed_dtypes(rule)
            if not any(i.type == variable and not i.optional for i in spec.inputs):
                raise SpecError("no required input has this type")
    for index, declared in enumerate(spec.inputs):
        if declared.type is None and not spec.body:
            raise SpecError(f"inputs[{index}].type: this field is required")
        with about(f"inputs[{index}]"):
            if declared.type not in spec.types:
                with about("type"):
                    allowed_dtypes(declared.type or "any", spec.types)
            elif declared.convert:
                raise SpecError('an input that converts takes a group as its type, such as "any"')
            if declared.convert:
                with about("convert"):
                    _one_of(declared.convert, [*spec.types, "bool"], "declared in types")
            if declared.variadic and declared is not spec.inputs[-1]:
                raise SpecError("only the last input may be variadic")
            _check_cases(spec, declared)
    if spec.inputs and spec.inputs[0].optional:
        raise SpecError("inputs[0]: the first input cannot be optional")


def _check_outputs(spec: OpSpec) -> None:
    conditions = [declared.name for declared in spec.inputs if declared.optional]
    conditions += [a.name for a in spec.arguments.values() if a.kind == "flag"]
    for index, declared in enumerate(spec.outputs):
        for field in ("type", "shape"):
            if getattr(declared, field) is None and not spec.body:
                raise SpecError(f"outputs[{index}].{field}: this field is required")
        with about(f"outputs[{index}]"):
            if declared.when:
                _one_of(declared.when, conditions if index else (), "an optional input or a flag")
            if declared.saved and (not index or declared.when or declared.count):
                raise SpecError("a saved output follows the others, and has no when or count")
            if index and spec.outputs[index - 1].saved and not declared.saved:
                raise SpecError("the saved outputs must come last")
            if declared.count and (declared is not spec.counted or spec.dynamic):
                raise SpecError("only one output may have a count, in an op with no dynamic dim")
            _check_cases(spec, declared)


def _check_cases(spec: OpSpec, declared: Input | Output) -> None:
    if not isinstance(declared.shape, dict):
        return
    if not spec.switch:
        raise SpecError("shape: a shape per case needs switch to name an enum argument")
    if not spec.switch_of(declared.shape):
        cases = " or of ".join(", ".join(spec.arguments[name].enum) for name in spec.switches)
        raise SpecError(f"shape: give one for each of {cases}, not for {', '.join(declared.shape)}")
