"""The declaration of an op."""

from collections.abc import Collection
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    StrictBool,
    StrictInt,
    StrictStr,
    model_validator,
)

from opreg.base.locking import cached_property
from opreg.dtypes import BY_NAME
from opreg.errors import SpecError, brief
from opreg.spec.arguments import Argument, Kind
from opreg.spec.body import Body, as_body
from opreg.spec.claims import Claims, OnnxClaims
from opreg.spec.fields import Module, Name, Python, Rule, TensorRule, as_rule, names_in
from opreg.spec.kernel import Kernel, as_kernel
from opreg.spec.names import Names
from opreg.spec.structure import check_structure
from opreg.spec.tensors import Draw, Dynamic, Input, Output, TypeRule
from opreg.spec.tolerance import Tolerance, as_tolerance
from opreg.spec.traits import Traits
from opreg.spec.validation import Model, read_by


class Requirement(Model):
    """A condition that every call must meet, and what to say if one does not.

    >>> Requirement(that="H % 2 == 0", message="the height must be even").that
    H % 2 == 0
    """

    that: Rule
    message: StrictStr = Field(alias="else")


class Example(Model):
    """A call, with the types that inference must give or words that its error must have.

    >>> Example(inputs=["float32[2, 3]"], outputs=["float32[2]"], arguments={"axes": [1]}).error
    """

    inputs: tuple[StrictStr, ...]
    arguments: dict[str, Any] = {}
    outputs: tuple[StrictStr, ...] = ()
    error: StrictStr | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.outputs) == (self.error is not None):
            raise SpecError("give either outputs or error")
        return self


def _of_kind(kind: Kind) -> BeforeValidator:
    return BeforeValidator(lambda data: {"kind": kind} | data if isinstance(data, dict) else data)


def _as_independent(value: Any) -> Any:
    if not isinstance(value, dict) and value != "all":
        raise SpecError(f'expected "all", or a list of axes for each tensor, not {brief(value)}')
    return {name: as_rule(rule) for name, rule in value.items()} if value != "all" else value


def _as_in_place(value: Any) -> Any:
    if not isinstance(value, bool | dict):
        raise SpecError(f"expected true, or the input that each output may be, not {brief(value)}")
    return value


class OpSpec(Model):
    """Everything that is known about an op. docs/specs.md describes each field.

    >>> spec = OpSpec(
    ...     name="first_row",
    ...     inputs=[{"name": "x", "type": "float32", "shape": "[M, N]"}],
    ...     outputs=[{"name": "y", "type": "float32", "shape": "[N]"}],
    ... )
    >>> spec.outputs[0].shape
    [N]
    """

    format: Literal[1] = 1
    name: Name
    aliases: tuple[Name, ...] = ()
    doc: StrictStr = ""
    warning: StrictStr = ""
    types: dict[Name, TypeRule] = {}
    iargs: tuple[Argument, ...] = ()
    targs: tuple[Annotated[Argument, _of_kind("real")], ...] = ()
    bargs: tuple[Annotated[Argument, _of_kind("flag")], ...] = ()
    args: tuple[Argument, ...] = ()
    min_iargs: StrictInt = 0
    switch: Name | tuple[Name, ...] | None = None
    inputs: tuple[Input, ...]
    let: dict[Name, Rule] = {}
    require: tuple[Requirement, ...] = ()
    outputs: tuple[Output, ...]
    dynamic: dict[Name, Dynamic] = {}
    in_place: Annotated[bool | dict[str, str], read_by(_as_in_place)] = False
    pure: StrictBool = True
    body: Annotated[Body | None, read_by(as_body)] = None
    gradient: dict[StrictStr, TensorRule] = {}
    independent: Annotated[dict[Name, Rule] | Literal["all"], read_by(_as_independent)] = {}
    traits: Traits = Traits()
    rules: Module | None = None
    positional: Any = None
    kernel: Annotated[Kernel | None, BeforeValidator(as_kernel)] = None
    platform_kernels: tuple[Annotated[Kernel, BeforeValidator(as_kernel)], ...] = ()
    tensorflow: Claims = ()
    onnx: OnnxClaims = ()
    twin: Python | None = None
    tolerance: Annotated[Tolerance, BeforeValidator(as_tolerance)] = Tolerance()
    draw: dict[Name, Draw] = {}
    examples: tuple[Example, ...] = ()

    @model_validator(mode="after")
    def _check(self) -> Self:
        is_element = bool(self.kernel and self.kernel.is_element and self.inputs)
        if is_element:
            object.__setattr__(self, "outputs", tuple(map(self._of_elements, self.outputs)))
        check_structure(self)
        self.names.check_rules()
        # With a dim or a let, an element could depend on the sizes.
        if is_element and not self.independent and not self.names.derived:
            implied = str(self.outputs[0].shape) == str(self._of_elements(Output(name="y")).shape)
            object.__setattr__(self, "independent", "all" if implied else {})
        return self

    def _of_elements(self, output: Output) -> Output:
        """Return an output with the first type, and the inputs' broadcast shape, unless stated."""
        shapes = [f"{x.name}.shape" for x in self.inputs]
        while shapes[1:]:
            shapes = [*shapes[2:], f"broadcast({shapes[0]}, {shapes[1]})"]
        first = next(iter(self.types), self.inputs[0].type)
        dtype = first if first in (*self.types, *BY_NAME) else None
        implied: Any = {"type": output.type or dtype, "shape": output.shape or shapes[0]}
        return Output(**dict(output) | implied)

    @cached_property
    def arguments(self) -> dict[str, Argument]:
        """Every argument by name: the IArgs, TArgs and BArgs, then those that have no position."""
        return {a.name: a for a in (*self.iargs, *self.targs, *self.bargs, *self.args)}

    @cached_property
    def is_variadic(self) -> bool:
        """Whether the last input stands for several."""
        return any(declared.variadic for declared in self.inputs)

    @cached_property
    def counted(self) -> Output | None:
        """The output that stands for several, if there is one."""
        return next((declared for declared in self.outputs if declared.count), None)

    @cached_property
    def dynamic_outputs(self) -> tuple[Output, ...]:
        """The outputs whose shapes have a dim that the kernel finds."""
        return tuple(y for y in self.outputs if not self.dynamic.keys().isdisjoint(y.dims))

    @cached_property
    def shown(self) -> slice:
        """Which of a call's outputs its caller gets: all but the saved ones, which come last."""
        return slice(-sum(declared.saved for declared in self.outputs) or None)

    @cached_property
    def gives_tuple(self) -> bool:
        """Whether its function returns a tuple, as it does if there may be several outputs."""
        return len(self.outputs[self.shown]) > 1 or self.counted is not None

    @cached_property
    def overwrites(self) -> dict[int, int]:
        """By an output's position, that of the input which it may be."""
        if isinstance(self.in_place, bool):
            return {0: 0} if self.in_place else {}
        inputs, outputs = [x.name for x in self.inputs], [y.name for y in self.outputs]
        return dict(sorted((outputs.index(y), inputs.index(x)) for y, x in self.in_place.items()))

    @cached_property
    def gradient_keys(self) -> dict[str, str]:
        """By an input's name, the key of its rule in `gradient`, which may serve several."""
        return {name: key for key in self.gradient for name in names_in(key)}

    @cached_property
    def names(self) -> Names:
        """The symbol table that the rules are evaluated with."""
        return Names(self)

    def switch_of(self, cases: Collection[str]) -> str | None:
        """Return the switch whose values are these."""
        return next((n for n in self.switches if {*self.arguments[n].enum} == {*cases}), None)

    @property
    def switches(self) -> tuple[str, ...]:
        """The enum arguments that shapes may depend on."""
        return (self.switch,) if isinstance(self.switch, str) else self.switch or ()

    def replace(self, **changes: Any) -> "OpSpec":
        """Return a new spec with some fields changed, validated like any other."""
        return OpSpec(**self._fields() | changes)

    def _fields(self) -> dict[str, Any]:
        return {field: getattr(self, field) for field in type(self).model_fields}

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self._fields(),)

    def __deepcopy__(self, memo: Any = None) -> Self:
        return self  # it never changes, and plans and passes know it by identity

    def __repr__(self) -> str:
        return f"<OpSpec {self.name}>"

    __str__ = __repr__
    # Plans are cached per spec, on every call, so a spec is compared by identity.
    __hash__ = object.__hash__
    __eq__ = object.__eq__


def _restore(fields: dict[str, Any]) -> OpSpec:
    return OpSpec(**fields)
