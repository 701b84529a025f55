"""Shapes and dtypes of a call's outputs, with no data and no compiled code."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from opreg.dtypes import DType, as_dtype
from opreg.errors import (
    ArgumentError,
    ArgumentTypeError,
    ShapeError,
    SpecError,
    about,
    brief,
    did_you_mean,
)
from opreg.shapes.symbolic import Symbols, mapped
from opreg.shapes.tensor_type import Tensor, TensorType, parse_tensor_type
from opreg.spec.argument_symbols import bind_with_symbols, in_range, symbolic_items
from opreg.spec.binding import Arguments, Spelled, by_lists, input_name
from opreg.spec.dtype_rules import UNSTATED, output_count, resolve_dtypes
from opreg.spec.model import OpSpec
from opreg.spec.operands import as_operands
from opreg.spec.raw_call import RawCall
from opreg.spec.registry import Registry, chosen
from opreg.spec.resolution import Resolved, resolve
from opreg.spec.scope import Scope
from opreg.spec.tracer import Value
from opreg.spec.vocabulary import Vocabulary


class Inferred(tuple[TensorType, ...]):
    """The types of a call's outputs.

    `constraints` holds the SymPy conditions that symbolic dims have yet to meet.
    """

    constraints: tuple[Any, ...]
    _call: tuple[OpSpec, Sequence[TensorType | None], Arguments]

    def subs(self, **sizes: Any) -> "Inferred":
        """Return the types with sizes put for some symbols, refusing any that break a rule."""
        spec, inputs, arguments = self._call
        dims = symbolic_items((*(given.shape for given in inputs if given), *arguments.values()))
        symbols = {symbol.name: symbol for dim in dims for symbol in dim.free_symbols}
        with about(spec.name):
            for name in sizes.keys() - symbols.keys():
                raise ArgumentError(f"no dim is named {name!r}{did_you_mean(name, symbols)}")
            checked = TensorType(sizes.values(), "bool").shape
            values = {symbols[name]: size for name, size in zip(sizes, checked, strict=True)}
            put = partial(_at_symbols, lambda dim: dim.subs(values, simultaneous=True))
            types = [given and TensorType(put(given.shape), given.dtype) for given in inputs]
            call = bind_with_symbols(spec, types, {n: put(v) for n, v in arguments.items()})
        return infer_call(spec, *call)


def _at_symbols(function: Callable[[Any], Any], value: Any) -> Any:
    return mapped(lambda x: function(x) if hasattr(type(x), "free_symbols") else x, value)


def infer(
    name: str,
    inputs: Iterable[Any],
    /,
    iargs: Iterable[Any] = (),
    targs: Iterable[Any] = (),
    bargs: Iterable[Any] = (),
    *,
    registry: Registry | None = None,
    **named: Any,
) -> Inferred:
    """Return the types of an op's outputs, or raise what a call would raise.

    An input is a `TensorType`, its text, or an array. Arguments come in ND4J's lists, or by name,
    and an integer one may be a symbol.

    >>> image = TensorType(("N", 3, "H", 32), "float32")
    >>> types = infer("space_to_depth", [image], block_size=2, data_format="NCHW")
    >>> types[0].shape, types.constraints
    ((N, 12, floor(H/2), 16), (Eq(Mod(H, 2), 0),))
    >>> types.subs(N=1, H=8)[0].shape
    (1, 12, 4, 16)
    """
    call = bind_types(chosen(registry)[name], inputs, iargs, targs, bargs, registry, **named)
    return infer_call(*call)


def bind_types(
    spec: OpSpec,
    inputs: Iterable[Any],
    /,
    iargs: Iterable[Any] = (),
    targs: Iterable[Any] = (),
    bargs: Iterable[Any] = (),
    registry: Registry | None = None,
    **named: Any,
) -> tuple[OpSpec, tuple[Any, ...], Arguments]:
    """Return the op, the inputs and the arguments of a call that is spelled as for `infer`."""
    with about(spec.name):
        for label, value in (
            ("inputs", inputs),
            ("iargs", iargs),
            ("targs", targs),
            ("bargs", bargs),
        ):
            if (
                not isinstance(value, Iterable)
                or isinstance(value, str)
                or (label == "inputs" and hasattr(value, "shape"))
            ):
                raise ArgumentTypeError(f"{label} must be a list, but it is {brief(value)}")
        types = tuple(parse_tensor_type(x) if isinstance(x, str) else x for x in inputs)
    call = RawCall(types, tuple(iargs), tuple(targs), tuple(bargs), named)
    spec, spelled = spelled_by_lists(spec, call, registry)
    with about(spec.name):
        return spec, *bind_with_symbols(spec, *spelled)


def spelled_by_lists(
    spec: OpSpec, call: RawCall, registry: Registry | None
) -> tuple[OpSpec, Spelled]:
    """Return the op that a call with ND4J's lists is for, and what to bind for that."""
    tried = [spec]
    while True:
        with about(spec.name):
            spelled = by_lists(spec, call._replace(inputs=as_operands(spec, call.inputs)))
            if not isinstance(spelled, str):
                return spec, spelled
            if (spec := Vocabulary.of(registry).in_rule(spec, spelled)) in tried:
                raise SpecError(f"positional: it hands the call back to {spelled}")
        tried.append(spec)


def types_of(spec: OpSpec, operands: Sequence[Any]) -> list[TensorType | None]:
    """Return the type of each array, refusing a dtype that opreg does not know."""
    types: list[TensorType | None] = []
    for index, operand in enumerate(operands):
        with about(f"{spec.name}: {input_name(spec, index)}"):
            types.append(None if operand is None else TensorType(operand.shape, operand.dtype))
    return types


def resolve_call(
    spec: OpSpec, operands: Sequence[Any], arguments: Arguments, symbols: Symbols | None = None
) -> Resolved:
    """Check a bound call on arrays or types, and work out all that its rules derive."""
    enter = (symbols or Symbols()).enter
    tensors = [
        Tensor(tuple(map(enter, t.shape)), t.dtype) if t else None for t in types_of(spec, operands)
    ]
    return resolve(spec, tensors, arguments)


def infer_dtypes(spec: OpSpec, operands: Sequence[Any], arguments: Arguments) -> list[DType]:
    """Return the outputs' dtypes, where an input's shape may be None and an argument undecided."""
    with about(spec.name):
        dtypes = [None if x is None else as_dtype(x.dtype) for x in operands]
        scope = Scope(spec, arguments)
        pairs = zip(spec.outputs, resolve_dtypes(scope, dtypes), strict=True)
        there = [(declared, dtype) for declared, dtype in pairs if dtype is not None]
        # A count that needs more than the arguments is known only along with the shapes.
        reads = spec.counted.count.reads if spec.counted and spec.counted.count else ()
        waits = [n for n in reads if n not in arguments or isinstance(arguments[n], Value)]
        if not waits and not any(dtype is UNSTATED for _, dtype in there):
            return [dtype for y, dtype in there for _ in range(output_count(scope, y))]
        has_ranks = all(x is None or x.shape is not None for x in operands)
        if waits and (not has_ranks or any(isinstance(v, Value) for v in arguments.values())):
            raise ShapeError(f"the number of its outputs needs {waits[0]}, which is not yet known")
    # A body needs shapes, so it is tried on symbols, at each rank until one is accepted.
    known = {name: 1 if isinstance(v, Value) else v for name, v in arguments.items()}
    refusals = []
    for rank in (2, 1, 3, 4, 5, 0):
        shapes = (
            x if x is None or x.shape is not None else TensorType([None] * rank, x.dtype)
            for x in operands
        )
        try:
            return [y.dtype for y in resolve_call(spec, [*shapes], known).outputs if y]
        except (ShapeError, ArgumentError) as error:
            refusals.append(error)
    raise refusals[0]


def infer_call(spec: OpSpec, operands: Sequence[Any], arguments: Arguments) -> Inferred:
    """Return the output types of a bound call."""
    ranges, positive = in_range(spec, arguments)
    symbols = Symbols(positive)
    entered = {name: _at_symbols(symbols.enter, value) for name, value in arguments.items()}
    resolved = resolve_call(spec, operands, entered, symbols)
    outputs = [*resolved.named.values()][spec.shown]
    inferred = Inferred(TensorType(map(symbols.leave, y.shape), y.dtype) for y in outputs)
    inferred.constraints = tuple(
        dict.fromkeys([*ranges, *map(symbols.leave, resolved.constraints)])
    )
    inferred._call = (spec, types_of(spec, operands), arguments)
    return inferred
