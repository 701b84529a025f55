"""Applies a spec's rules to one call: every check, and the type of every output."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from opreg.base.locking import cached_property
from opreg.dtypes import INT64_MAX, DType, as_dtype
from opreg.errors import ArgumentError, DTypeError, OpError, ShapeError, SpecError, about, reword
from opreg.shapes.dims import Dim, collecting_constraints, equal, is_symbolic, require, show_shape
from opreg.shapes.sizes import whole
from opreg.shapes.symbolic import Symbolic, Undecided
from opreg.shapes.tensor_type import Tensor
from opreg.spec.binding import Arguments, input_at, input_name, name_inputs
from opreg.spec.dtype_rules import output_count, resolve_dtypes
from opreg.spec.fields import Rule
from opreg.spec.found import Found, Sizes, fresh_dim, symbols_in, with_sizes
from opreg.spec.kernel import Kernel
from opreg.spec.model import OpSpec, Requirement
from opreg.spec.names import INDEX
from opreg.spec.scope import Scope
from opreg.spec.tensors import Input, Output
from opreg.spec.trace import Trace
from opreg.spec.tracing import BodyTracer

MAX_RANK = 8
# How an op says that it cannot take a call.
REFUSALS = (ArgumentError, DTypeError, ShapeError)
# How the refusal of a body opens.
_FOR = "in its body, for "


@dataclass(frozen=True)
class Resolved:
    """A call that passed its checks. None is a tensor that is not there.

    `declared` has the declaration of each of `outputs`, and so repeats a counted one.
    """

    scope: Scope
    inputs: tuple[Tensor | None, ...]
    outputs: tuple[Tensor | None, ...]
    declared: tuple[Output, ...]
    constraints: tuple[Undecided, ...]
    found: tuple[Found, ...]

    @property
    def spec(self) -> OpSpec:
        """The op that was called."""
        return self.scope.spec

    @property
    def kernel(self) -> Kernel | None:
        """The first platform kernel whose condition holds, or else the op's own."""
        usable = (
            k for k in self.spec.platform_kernels if not k.when or self.scope.evaluate(k.when)
        )
        return next(usable, self.spec.kernel)

    @property
    def runs_body(self) -> bool:
        """Whether the call is run as its body, for want of a kernel."""
        return self.spec.body is not None and self.kernel is None

    @cached_property
    def present(self) -> tuple[Output, ...]:
        """The declaration of each output that the call has."""
        return tuple(d for d, y in zip(self.declared, self.outputs, strict=True) if y)

    @cached_property
    def named(self) -> dict[str, Tensor]:
        """Each output that the call has, by what messages call it."""
        first = next((at for at, d in enumerate(self.declared) if d.count), 0)
        pairs = enumerate(zip(self.declared, self.outputs, strict=True))
        return {d.name + f"[{at - first}]" * bool(d.count): y for at, (d, y) in pairs if y}

    @cached_property
    def trace(self) -> Trace:
        """What the body does in this call."""
        with about(self.spec.name), collecting_constraints():
            return _trace(self.scope, self.inputs, self.present)

    @cached_property
    def is_pure(self) -> bool:
        """Whether the call may be folded, merged or dropped, as far as any spec says."""
        try:
            return self.spec.pure and (not self.runs_body or self.trace.is_pure)
        except OpError:
            if not any(is_symbolic(n) for x in self.inputs if x for n in x.shape):
                raise
            return True  # a body that needs the sizes has only its spec to speak for it

    @property
    def follows_strides(self) -> bool:
        """Whether the last bits of its results may depend on the layout of its inputs."""
        if self.runs_body:
            return any(step.resolved.follows_strides for step in self.trace.steps)
        return bool(self.kernel and self.kernel.follows_strides)

    @property
    def can_inline(self) -> bool:
        """Whether the body's ops can stand in a program in place of the call."""
        return self.runs_body and self.spec.pure and not self.trace.finds_sizes

    def sizes_in(self, outputs: Sequence[Any]) -> Sizes:
        """Return the sizes that were found, given any of the call's outputs, or None for some."""
        symbols = {found.dim.expression for found in self.found}
        return {
            dim.expression: size
            for wanted, y in zip(self.named.values(), outputs if symbols else (), strict=False)
            for dim, size in zip(wanted.shape, () if y is None else y.shape or (), strict=False)
            if isinstance(dim, Symbolic) and dim.expression in symbols
        }

    def sized(self, sizes: Sizes) -> "Resolved":
        """Return the call with sizes put in for some symbols."""
        if not sizes:
            return self
        scope = Scope(self.spec, {n: with_sizes(v, sizes) for n, v in self.scope.given.items()})
        scope.values_so_far = {n: with_sizes(v, sizes) for n, v in self.scope.values_so_far.items()}
        inputs, outputs = with_sizes((self.inputs, self.outputs), sizes)
        left = tuple(found for found in self.found if found.dim.expression not in sizes)
        return replace(self, scope=scope, inputs=inputs, outputs=outputs, found=left)

    def disagreement(self) -> str | None:
        """Describe how the outputs that the spec states differ from the body's, if they do."""
        stated = [*self.named.values()]
        found: Any = [self.trace.types[place] for place in self.trace.results]
        if all(map(_may_agree, stated, found)):
            return None
        shown = (", ".join(map(str, types)) for types in (stated, found))
        return "the spec infers {}, but its body gives {}".format(*shown)

    def converted_dtype(self, index: int) -> DType:
        """Return an input's dtype, after the conversion that the spec may ask for."""
        target, tensor = input_at(self.spec, index).convert, self.inputs[index]
        assert tensor is not None
        return as_dtype(self.scope[target] if target else tensor.dtype)


def _may_agree(a: Tensor, b: Tensor) -> bool:
    return a.dtype == b.dtype and equal(a.shape, b.shape) is not False


def resolve(
    spec: OpSpec, inputs: Sequence[Tensor | None], arguments: Arguments, inner: bool = False
) -> Resolved:
    """Check a call and infer its outputs. An error names the op and describes the inputs.

    What an `inner` call leaves undecided is also a constraint of the call whose body makes it.
    """
    scope = Scope(spec, arguments)
    try:
        resolved = apply_rules(scope, inputs)
    except OpError as error:
        if len(message := str(error)) > 1000:  # a rule has quoted a long list
            error.args = (f"{message[:500]} ... {message[-300:]}",)
        described = [] if str(error).startswith(_FOR) else _present(inputs)[:8]
        reword(error, spec.name, *(_describe(scope, *given) for given in described))
        raise
    for constraint in resolved.constraints if inner else ():
        require(constraint, "")
    return resolved


def apply_rules(scope: Scope, inputs: Sequence[Tensor | None]) -> Resolved:
    """Do the same in a fresh scope, with errors that only state the rule."""
    spec, trace = scope.spec, None
    scope.values_so_far.update(name_inputs(spec, inputs))
    dtypes = resolve_dtypes(scope, [tensor.dtype if tensor else None for tensor in inputs])
    with collecting_constraints() as constraints:
        _check_shapes(scope, _present(inputs))
        each = [
            (y, dtype, index)
            for y, dtype in zip(spec.outputs, dtypes, strict=True)
            for index in range(1 if dtype is None else output_count(scope, y))
        ]
        there = [y for y, dtype, _ in each if dtype is not None]
        if spec.body and not all(y.type and y.shape for y in there):
            trace = _trace(scope, inputs, there)
        found = [_dynamic(scope, name) for name in spec.dynamic]
        derived = _derived(trace, found) if trace else iter(())
        outputs = tuple(
            None if dtype is None else _output(scope, y, index, dtype, next(derived, None))
            for y, dtype, index in each
        )
    declared = tuple(y for y, _, _ in each)
    kept = _shown_by(outputs, found) if found else ()
    resolved = Resolved(scope, tuple(inputs), outputs, declared, tuple(constraints.open), kept)
    vars(resolved).update({"trace": trace} if trace else {})
    return resolved


def _dynamic(scope: Scope, name: str) -> Found:
    rule, dim = scope.spec.dynamic[name].max, fresh_dim()
    scope.values_so_far[name] = dim
    return Found(name, dim, rule and _as_dim(f"the max of {name}", scope.evaluate(rule)))


def _derived(trace: Trace, found: list[Found]) -> Iterator[Tensor]:
    """Yield the types of a body's results. A dim that depends on what it finds is found too."""
    inner = {size.dim.expression for step in trace.steps for size in step.resolved.found}
    own: dict[Any, Found] = {}

    def outer(dim: Any) -> Any:
        if symbols_in(dim) & inner and dim.expression not in own:
            found.append(own.setdefault(dim.expression, Found("a size", fresh_dim())))
        return own[dim.expression].dim if symbols_in(dim) & inner else dim

    for y in filter(None, (trace.types[place] for place in trace.results)):
        yield Tensor(tuple(map(outer, y.shape)), y.dtype) if inner else y


def _shown_by(outputs: Sequence[Tensor | None], found: Sequence[Found]) -> tuple[Found, ...]:
    """Return the sizes that these outputs depend on, each of which must be a whole dim of one."""
    dims = [dim for y in outputs if y for dim in y.shape if isinstance(dim, Symbolic)]
    used = tuple(f for f in found if any(f.dim.expression in symbols_in(dim) for dim in dims))
    for size in used:
        if all(dim.expression != size.dim.expression for dim in dims):
            raise SpecError(f"{size.name} is dynamic, so it must be the whole of some output's dim")
    return used


def _trace(scope: Scope, inputs: Sequence[Tensor | None], outputs: Sequence[Output]) -> Trace:
    try:
        return BodyTracer(scope.spec, resolve).trace(scope, inputs, outputs)
    except OpError as error:
        given = (f"{input_name(scope.spec, at)} = {x}" for at, x in _present(inputs)[:8])
        reword(error, f"{_FOR}{', '.join(given) or 'no inputs'}")
        raise


def _present(inputs: Sequence[Tensor | None]) -> list[tuple[int, Tensor]]:
    return [(index, tensor) for index, tensor in enumerate(inputs) if tensor]


def _check_shapes(scope: Scope, present: list[tuple[int, Tensor]]) -> None:
    spec = scope.spec
    for index, tensor in present:
        check_limits(input_name(spec, index), tensor)
        _name_dims(scope, input_at(spec, index), tensor)
    for requirement in spec.require:
        _check_requirement(scope, requirement)
    # Anything that could refuse the call does so now, not when a kernel asks for it.
    for name in (*spec.arguments, *spec.let):
        scope[name]
    for index, tensor in present:
        declared = input_at(spec, index)
        if declared.shape:
            expected = _shape(scope, declared.name, declared.shape)
            require(
                equal(tensor.shape, expected),
                f"{declared.name} must have shape {show_shape(expected)},"
                f" but it has {show_shape(tensor.shape)}",
            )


def _name_dims(scope: Scope, declared: Input, tensor: Tensor) -> None:
    if not declared.shape:
        return
    pattern = scope.spec.names.patterns[declared.name, scope.case(declared.shape)[0]]
    if not pattern.admits(tensor.rank):
        wanted = f"{pattern.least_rank}{' or more' if pattern.any_longer else ''}"
        raise ShapeError(f"{declared.name} must have rank {wanted}, but it has rank {tensor.rank}")
    for name, place in pattern.places.items():
        scope.values_so_far.setdefault(name, tensor.shape[place])


def _check_requirement(scope: Scope, requirement: Requirement) -> None:
    holds = scope.evaluate(requirement.that)
    if isinstance(holds, Undecided) or holds:
        require(holds, requirement.message)
        return
    known = scope.values_so_far
    values = [
        f"{name} = {_show(known[name])}"
        for name in requirement.that.names
        if name in known and (name in scope.spec.arguments or name in scope.spec.names.derived)
    ]
    raise ShapeError(requirement.message + (f", but {' and '.join(values)}" if values else ""))


def _shape(scope: Scope, name: str, rules: Rule | dict[str, Rule]) -> tuple[Any, ...]:
    _, rule = scope.case(rules)
    shape = scope.evaluate(rule)
    if not isinstance(shape, tuple):
        raise SpecError(f"the shape of {name}, {rule}, must be a list, not {shape!r}")
    return shape


def _output(scope: Scope, declared: Output, index: int, dtype: DType, derived: Any) -> Tensor:
    dtype = dtype if declared.type else derived.dtype
    if not declared.shape:
        return Tensor(derived.shape, dtype)
    if declared.count and INDEX not in scope:
        scope.values_so_far[INDEX] = index
    shape = _shape(scope, declared.name, declared.shape)
    if declared.count and shape and isinstance(shape[0], tuple | list):
        if len(shape) != (count := output_count(scope, declared)):
            raise SpecError(f"{declared.name} has a count of {count}, but {len(shape)} shapes")
        shape = shape[index]
    tensor = Tensor(tuple(_as_dim(f"each dim of {declared.name}", dim) for dim in shape), dtype)
    problem = f"{declared.name} would have a negative size: {show_shape(shape)}"
    for dim in tensor.shape:
        require(dim >= 0, problem)
    check_limits(declared.name, tensor)
    return tensor


def _as_dim(what: str, dim: Any) -> Dim:
    try:
        return dim if is_symbolic(dim) else whole(dim)  # type: ignore[no-any-return]
    except TypeError:
        raise SpecError(f"{what} must be an integer, not {dim!r}") from None


def check_limits(name: str, tensor: Tensor) -> None:
    """Refuse a rank or a size that no kernel could take."""
    if tensor.rank > MAX_RANK:
        raise ShapeError(f"the highest rank is {MAX_RANK}, but {name} has rank {tensor.rank}")
    # Empty axes are passed over, because the strides of the others must fit all the same.
    sizes = [dim for dim in tensor.shape if isinstance(dim, int) and dim]
    if math.prod(sizes) * tensor.dtype.itemsize > INT64_MAX:
        raise ShapeError(f"the size of {name}, {tensor}, overflows int64")


def _describe(scope: Scope, index: int, tensor: Tensor) -> str:
    line = f"{input_name(scope.spec, index)} is {tensor}"
    rules = input_at(scope.spec, index).shape
    if not rules:
        return line
    case, rule = scope.case(rules)
    if scope.spec.names.patterns[input_at(scope.spec, index).name, case].places:
        line += f", read as {rule}"
    if isinstance(rules, dict):
        line += f' because {scope.spec.switch_of(rules)} = "{case}"'
    return line


def _show(value: Any) -> str:
    return show_shape(value) if isinstance(value, tuple) else repr(value)
