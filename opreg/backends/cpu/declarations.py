"""The struct in which a kernel gets a call's values, and the function that fills it.

But for `_Static_assert`, the text is also valid C++.
"""

from collections.abc import Iterator

from opreg.backends.cpu.fields import c_type, field_values, fields, tensor_elements
from opreg.spec.c_names import enum_constants
from opreg.spec.kernel import Kernel
from opreg.spec.model import OpSpec

_MEMBERS = {
    "int": "int64_t ",
    "real": "double ",
    "ints": "opreg_ints ",
    "reals": "opreg_reals ",
    "text": "const char *",
    "elem": "elem ",
    "given": "bool has_",
}
_PARTS = ("shape", "strides", "size", "rank")


def declarations(spec: OpSpec, kernel: Kernel) -> str:
    """Return the op's constants and its struct, and the prototype of a whole kernel."""
    enums = filter(None, (enum_constants(spec, name) for name in spec.arguments))
    lines = [f"enum {{ {', '.join(constants)} }};" for constants in enums]
    if spec.name == "opreg":
        lines.append("#define opreg_kernel opreg_kernel_ /* as opreg.h has a type of that name */")
    lines.append("typedef struct {")
    for index, (name, pointee) in enumerate(
        () if kernel.is_element else tensor_elements(spec, kernel)
    ):
        if _is_several(spec, index):
            lines.append(f"    opreg_tensors {name};")
        elif pointee is None:
            lines.append(f"    opreg_tensor {name};")
        else:
            data = f"{'const ' * (index < len(spec.inputs))}{c_type(pointee)} *data"
            members = f"{data}; const int64_t *shape, *strides; int64_t size; int32_t rank;"
            lines.append(f"    struct {{ {members} }} {name};")
    lines += [f"    {_MEMBERS[holds]}{name};" for name, holds in fields(spec, kernel)]
    if kernel.is_element:
        nothing = ["    char opreg_none_;"] * (not fields(spec, kernel))
        return "\n".join([*lines, *nothing, f"}} {spec.name}_args;\n"])
    lines.append(f"}} {spec.name}_args;")
    signature = f"{spec.name}_kernel(const opreg_call *call, const {spec.name}_args *args)"
    lines += _allocator(spec, kernel) if spec.dynamic else ()
    return "\n".join([*lines, f"static int {signature};\n"])


def _allocator(spec: OpSpec, kernel: Kernel) -> Iterator[str]:
    """Yield the function by which a kernel says what it has found, and gets those outputs."""
    sizes, args = [f"opreg_size_{name}" for name in spec.dynamic], f"{spec.name}_args"
    yield "__attribute__((warn_unused_result)) static inline bool"
    yield f"{spec.name}_allocate(const opreg_call *call, const {args} *args,"
    yield f"    {', '.join(f'int64_t {size}' for size in sizes)}) {{"
    yield f"    const int64_t opreg_sizes[] = {{{', '.join(sizes)}}};"
    yield "    if (!call->host->allocate(call, opreg_sizes)) return false;"
    pointees = dict(tensor_elements(spec, kernel))
    for y in spec.dynamic_outputs:
        member, tensor = f"(({args} *)args)->{y.name}", f"call->outputs[{spec.outputs.index(y)}]"
        if (pointee := pointees[y.name]) is None:
            yield f"    {member} = {tensor};"
        else:
            yield f"    {member}.data = ({c_type(pointee)} *){tensor}.data;"
            yield from (f"    {member}.{part} = {tensor}.{part};" for part in _PARTS)
    yield "    return true;\n}"


def guards(spec: OpSpec) -> Iterator[str]:
    """Yield checks that no header of the user's has quietly given a constant another value."""
    for name in spec.arguments:
        for value, constant in enumerate(enum_constants(spec, name)):
            message = f"a macro hides {constant}; #undef it, or rename the argument {name}"
            yield f'_Static_assert({constant} == {value}, "{message}");'


def _is_several(spec: OpSpec, index: int) -> bool:
    output = index - len(spec.inputs)
    return spec.inputs[index].variadic if output < 0 else bool(spec.outputs[output].count)


def _place(spec: OpSpec, index: int) -> tuple[str, str]:
    """Return C for a tensor, and for the number of arrays that it is if it may be several."""
    output = index - len(spec.inputs)
    if output < 0:
        return f"call->inputs[{index}]", f"call->input_count - {index}"
    if any(y.count for y in spec.outputs[:output]):
        return f"call->outputs[call->output_count - {len(spec.outputs) - output}]", ""
    return f"call->outputs[{output}]", f"call->output_count - {len(spec.outputs) - 1}"


def entry_point(function: str, spec: OpSpec, kernel: Kernel, restricts: bool) -> str:
    """Return a function that names a call's values, in the order that `pack` laid them out."""
    members, parameters, pointers = [], ["const opreg_call *call"], ["call"]
    aliased = [at for y, x in spec.overwrites.items() for at in (x, len(spec.inputs) + y)]
    for index, (_, pointee) in enumerate(tensor_elements(spec, kernel)):
        tensor, count = _place(spec, index)
        if _is_several(spec, index):
            members.append(f"{{&{tensor}, {count}}}")
        elif pointee is None:
            members.append(tensor)
        else:
            # A compiler heeds `restrict` on a parameter, and not on a member.
            shared = not restricts or index in aliased
            parameters.append(f"void *{'__restrict ' * (not shared)}opreg_data_{index}")
            pointers.append(f"{tensor}.data")
            parts = (f"{tensor}.{part}" for part in _PARTS)
            data = f"({c_type(pointee)} *)opreg_data_{index}"
            members.append(f"{{{data}, {', '.join(parts)}}}")
    members += field_values(spec, kernel, "call")
    body = "".join(f"        {member},\n" for member in members)
    return (
        f"static inline int {function}_({', '.join(parameters)}) {{\n"
        f"    {'const ' * (not spec.dynamic)}{spec.name}_args args = {{\n{body}    }};\n"
        f"    return {spec.name}_kernel(call, &args);\n}}\n"
        f"int {function}(const opreg_call *call) {{ return {function}_({', '.join(pointers)}); }}\n"
    )
