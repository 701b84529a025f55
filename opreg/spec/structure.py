"""Checks that the parts of a spec fit together. `names` checks what its rules refer to."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from opreg.errors import SpecError, about, did_you_mean
from opreg.shapes.tensor_type import expected_dims, split_tensor_type
from opreg.spec.arguments import LISTS
from opreg.spec.body import Body
from opreg.spec.claims import Claim
from opreg.spec.tensors import Input, Output, allowed_dtypes

if TYPE_CHECKING:
    from opreg.spec.model import OpSpec

MAX_ELEMENT_INPUTS = 32


def check_structure(spec: OpSpec) -> None:
    """Raise SpecError for the first part that does not fit, naming its field."""
    if not spec.inputs or not spec.outputs:
        raise SpecError("an op needs at least one of inputs and one of outputs")
    if len({spec.name, *spec.aliases}) <= len(spec.aliases):
        raise SpecError("aliases: each must differ from the name and from the others")
    _check_arguments(spec)
    _check_inputs(spec)
    _check_outputs(spec)
    if spec.body:
        _check_body(spec, spec.body)
    with about("gradient"):
        for name in spec.gradient:
            _one_of(name, [declared.name for declared in spec.inputs], "an input")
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


def _check_element(spec: OpSpec) -> None:
    if len(spec.outputs) > 1 or len(spec.inputs) > MAX_ELEMENT_INPUTS:
        raise SpecError(
            f"kernel: an element has one output, and {MAX_ELEMENT_INPUTS} inputs at most"
        )
    for x in spec.inputs:
        if x.optional or x.variadic or x.shape_only:
            raise SpecError(f"kernel: an element needs one value of each input, and so of {x.name}")


def _check_arguments(spec: OpSpec) -> None:
    for index, argument in enumerate(spec.iargs):
        if argument.kind == "real":
            raise SpecError(f"iargs[{index}]: a real number belongs in targs")
        if argument.kind == "pairs" or argument.length:
            raise SpecError(f"iargs[{index}]: pairs, and a list with a length, belong in args")
        if argument.kind in LISTS and argument is not spec.iargs[-1]:
            raise SpecError(f"iargs[{index}]: a list takes all the IArgs left, so it must be last")
    for field, kind in (("targs", "real"), ("bargs", "flag")):
        if any(argument.kind != kind for argument in getattr(spec, field)):
            raise SpecError(f"{field}: every one must be of kind {kind}")
    for argument in spec.arguments.values():
        with about(argument.name):
            if argument.of:
                _one_of(
                    argument.of, [i.name for i in spec.inputs if not i.optional], "a required input"
                )
            if argument.type:
                _one_of(argument.type, spec.types, "declared in types")
    with about("switch"):
        for name in spec.switches:
            _one_of(name, [a.name for a in spec.arguments.values() if a.enum], "an enum")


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
    if spec.inputs[0].optional:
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
            _check_cases(spec, declared)


def _check_cases(spec: OpSpec, declared: Input | Output) -> None:
    if not isinstance(declared.shape, dict):
        return
    if not spec.switch:
        raise SpecError("shape: a shape per case needs switch to name an enum argument")
    if not spec.switch_of(declared.shape):
        cases = " or of ".join(", ".join(spec.arguments[name].enum) for name in spec.switches)
        raise SpecError(f"shape: give one for each of {cases}, not for {', '.join(declared.shape)}")
