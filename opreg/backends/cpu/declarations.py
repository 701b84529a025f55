"""The struct in which a kernel gets a call's values, and the function that fills it.

But for `_Static_assert`, the text is also valid C++.
"""

from collections.abc import Iterator

from opreg.backends.cpu.fields import c_type, field_values, fields, tensor_elements
from opreg.spec.c_names import enum_constants
from opreg.spec.kernel import Kernel
from opreg.spec.model import OpSpec

_FIELD_TYPES = {"int": "int64_t", "real": "double", "ints": "opreg_ints", "elem": "elem"}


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
        if _is_variadic(spec, index):
            lines.append(f"    opreg_tensors {name};")
        elif pointee is None:
            lines.append(f"    opreg_tensor {name};")
        else:
            data = f"{'const ' * (index < len(spec.inputs))}{c_type(pointee)} *data"
            members = f"{data}; const int64_t *shape, *strides; int64_t size; int32_t rank;"
            lines.append(f"    struct {{ {members} }} {name};")
    lines += [f"    {_FIELD_TYPES[holds]} {name};" for name, holds in fields(spec, kernel)]
    if kernel.is_element:
        nothing = ["    char opreg_none_;"] * (not fields(spec, kernel))
        return "\n".join([*lines, *nothing, f"}} {spec.name}_args;\n"])
    lines.append(f"}} {spec.name}_args;")
    signature = f"{spec.name}_kernel(const opreg_call *call, const {spec.name}_args *args)"
    return "\n".join([*lines, f"static int {signature};\n"])


def guards(spec: OpSpec) -> Iterator[str]:
    """Yield checks that no header of the user's has quietly given a constant another value."""
    for name in spec.arguments:
        for value, constant in enumerate(enum_constants(spec, name)):
            message = f"a macro hides {constant}; #undef it, or rename the argument {name}"
            yield f'_Static_assert({constant} == {value}, "{message}");'


def _is_variadic(spec: OpSpec, index: int) -> bool:
    return index < len(spec.inputs) and spec.inputs[index].variadic


def entry_point(function: str, spec: OpSpec, kernel: Kernel, restricts: bool) -> str:
    """Return a function that names a call's values, in the order that `pack` laid them out."""
    members, parameters, pointers = [], ["const opreg_call *call"], ["call"]
    for index, (_, pointee) in enumerate(tensor_elements(spec, kernel)):
        output = index - len(spec.inputs)
        tensor = f"call->inputs[{index}]" if output < 0 else f"call->outputs[{output}]"
        if _is_variadic(spec, index):
            members.append(f"{{&{tensor}, call->input_count - {index}}}")
        elif pointee is None:
            members.append(tensor)
        else:
            # A compiler heeds `restrict` on a parameter, and not on a member.
            shared = not restricts or (spec.in_place and 0 in (index, output))
            parameters.append(f"void *{'__restrict ' * (not shared)}opreg_data_{index}")
            pointers.append(f"{tensor}.data")
            parts = (f"{tensor}.{part}" for part in ("shape", "strides", "size", "rank"))
            data = f"({c_type(pointee)} *)opreg_data_{index}"
            members.append(f"{{{data}, {', '.join(parts)}}}")
    members += field_values(spec, kernel, "call")
    body = "".join(f"        {member},\n" for member in members)
    return (
        f"static inline int {function}_({', '.join(parameters)}) {{\n"
        f"    const {spec.name}_args args = {{\n{body}    }};\n"
        f"    return {spec.name}_kernel(call, &args);\n}}\n"
        f"int {function}(const opreg_call *call) {{ return {function}_({', '.join(pointers)}); }}\n"
    )
