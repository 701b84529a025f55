"""The causes of a failed build that a compiler's own message would not lead a user to."""

import re
from collections.abc import Iterator

from opreg.backends.cpu.extras import NO_FILE, extras_of, is_cpp
from opreg.spec.c_names import members
from opreg.spec.kernel import Kernel
from opreg.spec.model import OpSpec

# Those that neither C nor Python has already ruled out.
_CPP_KEYWORDS = """alignas alignof bitand bitor catch compl concept constexpr decltype delete
    explicit export friend mutable namespace new noexcept nullptr operator private protected public
    requires template this throw typeid typename using virtual xor""".split()


def hints(spec: OpSpec, kernel: Kernel, code: bytes, report: str) -> Iterator[str]:
    """Yield a line for each cause that the kernel's code and the compiler's report suggest."""
    # A compiler quotes only what it can read from a file.
    lines = dict(enumerate((kernel.inline or "").split("\n"), 1))
    for number in dict.fromkeys(re.findall(r"(?m)^(?:element_)?code:(\d+):.* error: ", report)):
        yield f"Line {number} is: {lines.get(int(number), '').strip()}"
    for function in (
        "element" if kernel.is_element else "kernel",
        *["fault"] * bool(kernel.faults),
    ):
        if f"{spec.name}_{function}".encode() not in code:
            yield f"The source must define the function {spec.name}_{function}."
    if kernel.is_element and "arguments to function" in report:
        inputs = "".join(f"elem {declared.name}, " for declared in spec.inputs)
        yield f"It is called as {spec.name}_element({inputs}const {spec.name}_args *args)."
    # The compiler quotes the line, and points to where the macro's text would have been.
    quoted = " ".join(re.findall(r"error: expected identifier.*\n(?:.*\n)??.*->.*", report))
    for name in members(spec):
        if re.search(rf"->\s*{name}\b", quoted):
            yield f"If a header defines {name} as a macro, #undef it or choose another name."
    for name in spec.let:
        if spec.names.holds[name] == "other" and f"->{name}".encode() in code:
            yield f"{name} reaches C only if its function is annotated as Dim, int, float or Shape."
    for name in members(spec) if is_cpp(kernel.file or NO_FILE) else ():
        if name in _CPP_KEYWORDS:
            yield f"{name} is a keyword of C++; choose another name."
    for name in map(str, kernel.libraries):
        if re.search(rf"-l{re.escape(name)}(?![\w.+-])", report):
            yield f"There is no lib{name}.so or lib{name}.a in library_dirs, or on the system."
    if extras_of(kernel).has_cpp and re.search("undefined (reference|symbol)", report):
        yield 'A function that C and C++ share must be declared extern "C" in the C++.'
