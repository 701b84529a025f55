"""Op instances, and the builder that makes them."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import chain, repeat, zip_longest
from types import SimpleNamespace
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike

from opreg.backends.key import ABSENT, arguments_key, exact, is_plain, with_absent, with_none
from opreg.calls.config import Conv2DConfig, config_arguments
from opreg.calls.parcels import deliver, pack
from opreg.dtypes import Array, DType, as_dtype
from opreg.errors import ArgumentError, ArgumentTypeError, about, brief
from opreg.shapes.tensor_type import TensorType
from opreg.spec.binding import (
    Arguments,
    accept_arguments,
    as_integers,
    bind,
    by_lists,
    check_input_count,
)
from opreg.spec.built_ins import gives_way, is_built_in, released
from opreg.spec.inference import Inferred, infer_call, infer_dtypes, resolve_call, spelled_by_lists
from opreg.spec.model import OpSpec
from opreg.spec.operands import note_owner
from opreg.spec.raw_call import RawCall
from opreg.spec.registry import Registry, default_registry
from opreg.spec.tensors import Output
from opreg.spec.vocabulary import Vocabulary

MAX_BINDINGS = 1024

# By `Builder._spelling`: the checked arguments, their key, and the inputs that were left out.
_bound: dict[tuple[Any, ...], tuple[Arguments, bytes, tuple[Any, ...]]] = {}


class DynamicCustomOp:
    """An op with its inputs and arguments, ready for `opreg.execute`. A run never changes it.

    >>> import numpy as np
    >>> x = np.zeros((1, 3, 4, 4), "float32")
    >>> builder = DynamicCustomOp.builder("space_to_depth")
    >>> op = builder.add_inputs(x).add_integer_arguments(2, 0).build()
    >>> op.properties
    {'block_size': 2, 'data_format': 'NCHW'}
    >>> op.calculate_output_shape()
    (TensorType((1, 12, 2, 2), 'float32'),)
    """

    __slots__ = ("_arguments", "_in_place", "_key", "_last_plan", "_operands", "_outputs", "_spec")

    def __init__(
        self,
        spec: OpSpec,
        inputs: tuple[Any, ...],
        arguments: Arguments,
        outputs: tuple[Array, ...],
        in_place: bool,
    ) -> None:
        """Hold a call that a builder has checked. Use `DynamicCustomOp.builder` to make an op."""
        self._spec = spec
        self._operands = with_absent(inputs)
        self._arguments = arguments
        self._key = arguments_key(arguments)
        self._outputs = _overwritten(spec, inputs, arguments, outputs) if in_place else outputs
        self._in_place = in_place
        # For the executor: the inputs' layouts when it last ran, and the plan for those.
        self._last_plan: tuple[Any, Any] = (None, None)

    @staticmethod
    def builder(name: str, *, registry: Registry | None = None) -> "Builder":
        """Return a builder for the op with this name or alias, or else its lower-case form."""
        ops = default_registry if registry is None else registry
        if type(name) is str and (spec := ops._specs.get(name)) and name.islower():
            return Builder(spec, registry)
        return Builder(_in_either_case(ops, name), registry)

    @property
    def name(self) -> str:
        """The op's main name, whichever alias built it."""
        return self._spec.name

    @property
    def spec(self) -> OpSpec:
        """The op's declaration."""
        return self._spec

    @property
    def inputs(self) -> tuple[Array | None, ...]:
        """The input arrays, with None for an optional one left out."""
        return with_none(self._operands)

    @property
    def outputs(self) -> tuple[Array, ...]:
        """The supplied outputs. Those that a run allocates are never attached."""
        return self._outputs

    @property
    def is_inplace_call(self) -> bool:
        """Whether the results overwrite the inputs that the spec pairs them with."""
        return self._in_place

    @property
    def properties(self) -> dict[str, Any]:
        """Every argument by name, fit for JSON. `set_arguments` takes them back."""
        return dict(self._arguments)

    @property
    def iargs(self) -> tuple[int, ...]:
        """The integer arguments in ND4J's positions, defaults included."""
        values = ((argument, self._value(argument.name)) for argument in self._spec.iargs)
        return tuple(i for argument, value in values for i in as_integers(argument, value))

    @property
    def targs(self) -> tuple[float, ...]:
        """The floating-point arguments in ND4J's positions, defaults included."""
        values = ((argument, self._value(argument.name)) for argument in self._spec.targs)
        return tuple(x for a, v in values for x in (v if type(v) is tuple else [v] * a.width))

    @property
    def bargs(self) -> tuple[bool, ...]:
        """The boolean arguments in ND4J's positions, defaults included."""
        return tuple(self._value(argument.name) for argument in self._spec.bargs)

    def _value(self, name: str) -> Any:
        if self._arguments[name] is None and self._spec.arguments[name].otherwise:
            return resolve_call(self._spec, self.inputs, self._arguments).scope[name]
        return self._arguments[name]

    def with_properties(self, properties: Mapping[str, Any]) -> "DynamicCustomOp":
        """Return this op with some arguments changed. ND4J's spellings are understood."""
        with about(self.name):
            changed = self._arguments | config_arguments(self._spec, properties, self._arguments)
            arguments = accept_arguments(self._spec, changed)
        return DynamicCustomOp(self._spec, self.inputs, arguments, self._outputs, self._in_place)

    def calculate_output_shape(self) -> Inferred:
        """Return the shape and dtype of each output, or refuse the inputs as a run would."""
        return infer_call(self._spec, self.inputs, self._arguments)

    def calculate_output_data_types(
        self, input_types: Iterable[DTypeLike | None] | None = None
    ) -> tuple[DType, ...]:
        """Return the outputs' dtypes for these input dtypes, by default its own."""
        if input_types is None:
            return tuple(infer_dtypes(self._spec, self.inputs, self._arguments))[self._spec.shown]
        with about(self.name):
            if not isinstance(input_types, Iterable) or isinstance(input_types, str):
                raise ArgumentTypeError(f"expected a list of dtypes, not {brief(input_types)}")
            dtypes = check_input_count(self._spec, tuple(input_types))
            shapes = chain((getattr(x, "shape", None) for x in self.inputs), repeat(None))
            given = [
                None if dtype is None else SimpleNamespace(shape=shape, dtype=as_dtype(dtype))
                for dtype, shape in zip(dtypes, shapes, strict=False)
            ]
        return tuple(infer_dtypes(self._spec, given, self._arguments))[self._spec.shown]

    def __reduce__(self) -> tuple[Any, ...]:
        call = (self.inputs, self._arguments, self._outputs, self._in_place)
        if default_registry.get(self.name) is not self._spec:
            return _restore, (self._spec, *call)
        # A registered op travels by name, so that it takes the receiver's own kernel.
        if is_built_in(self._spec):
            return _restore_built_in, (self.name, *call)
        return deliver, (pack(self._spec), _restore, *call)

    def __repr__(self) -> str:
        inputs = [f"{x.dtype}{list(x.shape)}" for x in self.inputs if x is not None]
        arguments = [f"{name}={value!r}" for name, value in self._arguments.items()]
        return f"<{self.name}({', '.join(inputs + arguments)})>"


def _in_either_case(ops: Registry, name: str) -> OpSpec:
    """A user's op in lower case comes before a built-in one that has since taken the name."""
    exact = ops.get(name)
    if exact is None:
        return ops[name.lower() if isinstance(name, str) and name.lower() in ops else name]
    lower = ops._specs.get(name.lower())
    is_newer = lower and gives_way(exact) and exact.name not in released("unmarked")
    return lower if lower and is_newer and not is_built_in(lower) else exact


@cache
def _warn(spec: OpSpec) -> None:
    import logging  # late, as few ops have a warning

    logging.getLogger("opreg").warning("%s: %s", spec.name, spec.warning)


def _overwritten(
    spec: OpSpec, inputs: Sequence[Any], arguments: Arguments, given: Sequence[Any]
) -> tuple[Any, ...]:
    """Return the outputs of an in-place call, with None for each that is to be allocated."""
    present: Sequence[Output] = spec.outputs
    if any(declared.when for declared in present):
        present = resolve_call(spec, inputs, arguments).present
    places = (spec.overwrites.get(spec.outputs.index(y)) for y in present[spec.shown])
    pairs = zip_longest(places, given)
    return tuple(y if at is None or inputs[at] is None else inputs[at] for at, y in pairs)


def _restore(
    spec: OpSpec | str, inputs: Any, arguments: Arguments, outputs: Any, in_place: bool
) -> DynamicCustomOp:
    # Release 0.1.0 stored a name, and did not say whose op it was.
    spec = Vocabulary.of(None).stored(spec, None) if isinstance(spec, str) else spec
    with about(spec.name):
        return DynamicCustomOp(spec, *bind(spec, inputs, arguments), outputs, in_place)


def _restore_built_in(name: str, *call: Any) -> DynamicCustomOp:
    return _restore(Vocabulary.of(None).built_in(name), *call)


class Builder:
    """Collects a call. Each `add_` appends any number of values; `build` checks the totals."""

    # What is not set on a builder costs it nothing.
    _inputs: tuple[Any, ...] = ()
    _outputs: tuple[Array, ...] = ()
    _iargs: tuple[Any, ...] = ()
    _targs: tuple[Any, ...] = ()
    _bargs: tuple[Any, ...] = ()
    _named: dict[str, Any] = {}
    _in_place = False

    def __init__(self, spec: OpSpec, registry: Registry | None = None) -> None:
        self._spec, self._registry = spec, registry
        if spec.warning:
            _warn(spec)

    def add_inputs(self, *inputs: Any) -> Self:
        """Append inputs: arrays, or whatever NumPy can make one of."""
        self._inputs += inputs
        return self

    def add_outputs(self, *outputs: Array) -> Self:
        """Append arrays for the results to be written to."""
        self._outputs += outputs
        return self

    def add_integer_arguments(self, *values: int) -> Self:
        """Append IArgs."""
        self._iargs += values
        return self

    def add_floating_point_arguments(self, *values: float) -> Self:
        """Append TArgs."""
        self._targs += values
        return self

    def add_boolean_arguments(self, *values: bool) -> Self:
        """Append BArgs."""
        self._bargs += values
        return self

    def set_arguments(
        self, config: Conv2DConfig | Mapping[str, Any] | None = None, /, **named: Any
    ) -> Self:
        """Set arguments by name, from a `Conv2DConfig`, or from an op's `properties`."""
        if config is not None:
            with about(self._spec.name):
                self._named = self._named | config_arguments(self._spec, config, self._named)
        self._named = self._named | named
        return self

    def call_inplace(self, in_place: bool = True) -> Self:
        """Have the result overwrite input 0, or the results those inputs that the op allows."""
        if in_place and not self._spec.in_place:
            raise ArgumentError(f"{self._spec.name}: this op cannot run in place")
        self._in_place = bool(in_place)
        return self

    def build(self) -> DynamicCustomOp:
        """Return the op, once its arguments and its number of inputs are found to be right."""
        try:
            arguments, key, absent = _bound[self._spelling()]
        except (KeyError, ValueError):
            return self._bind()
        if self._outputs or self._in_place:
            return self._bind()
        op = DynamicCustomOp.__new__(DynamicCustomOp)
        op._spec, op._operands, op._arguments = self._spec, self._inputs + absent, arguments
        op._key, op._outputs, op._in_place, op._last_plan = key, (), False, (None, None)
        return op

    def _bind(self) -> DynamicCustomOp:
        call = RawCall(self._inputs, self._iargs, self._targs, self._bargs, self._named)
        spec, spelled = spelled_by_lists(self._spec, call, self._registry)
        with about(spec.name):
            inputs, arguments = bind(spec, *spelled)
            self._check_arrays(spec, inputs)
        op = DynamicCustomOp(spec, inputs, arguments, self._outputs, self._in_place)
        if spec is self._spec:
            self._remember(op)
        return op

    def _remember(self, op: DynamicCustomOp) -> None:
        """Keep the binding if it cannot have depended on the arrays, beyond their number."""
        given, count = self._inputs, len(self._inputs)
        kept = len(op._operands) >= count and all(x is ABSENT for x in op._operands[count:])
        if (
            kept
            and all(
                type(x) is np.ndarray and x is y for x, y in zip(given, op._operands, strict=False)
            )
            and is_plain((self._iargs, self._targs, self._bargs, *self._named.values()))
            and self._ignores_arrays(op)
        ):
            if len(_bound) >= MAX_BINDINGS:
                _bound.clear()
            _bound[self._spelling()] = op._arguments, op._key, op._operands[count:]

    def _ignores_arrays(self, op: DynamicCustomOp) -> bool:
        """Return whether a `positional` function does the same when it cannot look at them."""
        if not self._spec.positional:
            return True
        blind = tuple(object() for _ in self._inputs)
        call = RawCall(blind, self._iargs, self._targs, self._bargs, self._named)
        try:
            spelled: Any = by_lists(self._spec, call)
            return op._key == arguments_key(bind(self._spec, *spelled)[1])
        except Exception:
            return False

    def _spelling(self) -> tuple[Any, ...]:
        spelled = exact((self._iargs, self._targs, self._bargs, self._named))
        return (self._spec, spelled, *map(type, self._inputs))

    def _check_arrays(self, spec: OpSpec, inputs: tuple[Any, ...]) -> None:
        if TensorType in map(type, inputs):
            raise ArgumentTypeError("a TensorType has no data to run on; opreg.infer takes those")
        shown = spec.outputs[spec.shown]
        if len(self._outputs) > len(shown) and not spec.counted:
            names = ", ".join(output.name for output in shown)
            raise ArgumentTypeError(
                f"too many outputs: it has {names}, but got {len(self._outputs)}"
            )
        if self._in_place and not spec.in_place:  # the call was handed to it
            raise ArgumentError("this op cannot run in place")
        for output, at in spec.overwrites.items() if self._in_place else ():
            if inputs[at] is None:
                continue
            given = self._inputs[at]
            if inputs[at].flags.owndata and not isinstance(given, np.ndarray):
                raise ArgumentTypeError(f"cannot overwrite a {type(given).__name__} in place")
            note_owner(inputs[at], given)
            if any(y is not given for y in self._outputs[output : output + 1]):
                raise ArgumentError(
                    f"an in-place call writes to input {at}, but got another output"
                )
