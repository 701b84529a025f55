"""The C of a loop over adjacent elements, which applies one element kernel or several."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from opreg.backends.cpu.fields import c_type, field_values, tensor_elements
from opreg.dtypes import DType, is_among
from opreg.spec.kernel import Kernel
from opreg.spec.model import OpSpec
from opreg.spec.tensors import allowed_dtypes

_SIGNATURE = "(const opreg_strip *opreg_s)"
_MOST_LANES = 64
_KEEP_PACE = '__asm__("" : : "r"(opreg_pace));'


class Statement(NamedTuple):
    """Makes the next value from earlier ones, which are numbered after the loop's inputs.

    With no op it converts its operand, which it may also add to what its output holds.
    """

    dtype: DType
    operands: tuple[int, ...]
    op: tuple[OpSpec, Kernel] | None = None
    adds: bool = False
    # Where the op's integers and reals begin; and those integers, to compile its choices in.
    start: tuple[int, int] = (0, 0)
    known: Sequence[int] = ()


def takes_single(spec: OpSpec, kernel: Kernel, elem: DType) -> bool:
    """Return whether an op's own loop lets either of its inputs be one value for the strip.

    Integers get no such loops, to spare the compiler, unless they are divided or the like.
    """
    return len(spec.inputs) == 2 and (elem.kind == "f" or can_fault(kernel, elem))


def can_fault(kernel: Kernel, elem: DType) -> bool:
    """Return whether an element kernel may refuse its data."""
    return kernel.faults is not None and is_among(elem, allowed_dtypes(kernel.faults))


def loop_source(
    inputs: Sequence[DType],
    singles: Collection[int],
    statements: Sequence[Statement],
    stored: Iterable[int],
    faults: bool = False,
    pace: str = "",
) -> str:
    """Return the body of an `opreg_loop`. Its own names start as no op's element may.

    `pace` is a narrow C type. A compiler takes as many elements at a time as fill a vector of a
    loop's narrowest type, so one more value of that type has it interleave several vectors' work.
    """
    head: list[str] = []
    reads: list[str] = []
    work = []
    for at, dtype in enumerate(inputs):
        head.append(_pointer(f"const {_stored(dtype)}", f"opreg_p{at}", at))
        value = f"const {c_type(dtype)} opreg_v{at} = opreg_p{at}"
        (head if at in singles else reads).append(
            value + ("[0];" if at in singles else "[opreg_i];")
        )
    for at, statement in enumerate(statements, len(inputs)):
        operands = ", ".join(f"opreg_v{operand}" for operand in statement.operands)
        if statement.op:
            spec, kernel = statement.op
            values = field_values(spec, kernel, "opreg_s", statement.start, statement.known)
            head.append(f"const {spec.name}_args opreg_a{at} = {{{', '.join(values) or 0}}};")
            check = f"const char *opreg_fault = {spec.name}_fault({operands}, &opreg_a{at});"
            if faults:  # a loop that may stop early is not vectorised, so it is for a second look
                head += ["int opreg_faults = 0;", "#pragma omp simd reduction(|:opreg_faults)"]
                head += _loop([*reads, check, "opreg_faults |= opreg_fault != NULL;"])
                found = [*reads, check, "if (opreg_fault) return opreg_fault;"]
                head += ["if (opreg_faults)", *_loop(found)]
            operands = f"{spec.name}_element({operands}, &opreg_a{at})"
        work.append(f"const {c_type(statement.dtype)} opreg_v{at} = {operands};")
    for place, at in enumerate(stored, len(inputs)):
        statement = statements[at - len(inputs)]
        head.append(_pointer(_stored(statement.dtype), f"opreg_q{at}", place))
        work.append(f"opreg_q{at}[opreg_i] {'+' * statement.adds}= opreg_v{at};")
    head.insert(0, "const int64_t opreg_n = opreg_s->count;")
    start = "0"
    if pace:
        start = f"(opreg_n & -{_MOST_LANES})"
        head += [f"{pace} opreg_pace = 0;", "#pragma omp simd reduction(+:opreg_pace)"]
        head += [*_loop([*reads, *work, "opreg_pace++;"], end=start), _KEEP_PACE]
    lines = [*head, "#pragma omp simd", *_loop([*reads, *work], start), "return NULL;"]
    return "\n    ".join(["{", *lines]) + "\n}\n"


def loop_function(name: str, body: str, linkage: str = "") -> str:
    """Return the function, into which every element is inlined."""
    return f"{linkage}__attribute__((flatten)) const char *{name}{_SIGNATURE} {body}"


def element_loops(function: str, spec: OpSpec, kernel: Kernel, elem: DType) -> Iterator[str]:
    """Yield the functions that run one op's element, the last of which has this name."""
    *inputs, output = (
        elem if isinstance(of, str | None) else of for _, of in tensor_elements(spec, kernel)
    )
    statement = Statement(output, tuple(range(len(inputs))), (spec, kernel))

    def body(*singles: int) -> str:
        return loop_source(inputs, singles, [statement], [len(inputs)], can_fault(kernel, elem))

    choices = ""
    for at in range(2 * takes_single(spec, kernel, elem)):
        yield loop_function(f"{function}_{at}", body(at), "static __attribute__((noinline)) ")
        choices += f"\n    if (opreg_s->singles == {1 << at}) return {function}_{at}(opreg_s);"
    yield loop_function(function, body().replace("{", "{" + choices, 1))


def _loop(lines: Sequence[str], start: str = "0", end: str = "opreg_n") -> list[str]:
    head = f"for (int64_t opreg_i = {start}; opreg_i < {end}; opreg_i++) {{"
    return [head, *(f"    {line}" for line in lines), "}"]


def _pointer(pointee: str, name: str, place: int) -> str:
    """C++ needs the cast."""
    return f"{pointee} *{name} = ({pointee} *)opreg_s->data[{place}];"


def _stored(dtype: DType) -> str:
    """A view can put any byte in a bool."""
    return "uint8_t" if dtype == "bool" else c_type(dtype)
