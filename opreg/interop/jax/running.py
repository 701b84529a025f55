"""How a compiled JAX program runs a form: through XLA's FFI if it can, and else by a callback."""

import ctypes
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from hashlib import blake2b, sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import jax
from jax.experimental import io_callback

from opreg.backends.cpu.cache import cache_folder
from opreg.backends.cpu.native import native
from opreg.backends.cpu.tape import Place, Tape
from opreg.backends.cpu.toolchain import compiler, run
from opreg.backends.interface import NeedsPythonError
from opreg.backends.key import ABSENT, Layout, with_absent
from opreg.base.files import write_atomically
from opreg.base.locking import registry_lock
from opreg.dtypes import as_dtype, is_among
from opreg.errors import FormatError, KernelError
from opreg.interop.forms import Form
from opreg.interop.identity import identity
from opreg.interop.jax.sharding import types_beside
from opreg.interop.library import saved_among
from opreg.program.planner import exact_plan
from opreg.shapes.tensor_type import Tensor
from opreg.spec.binding import input_at
from opreg.spec.dtype_rules import input_dtypes
from opreg.spec.resolution import Resolved

SHIM = Path(__file__).with_name("shim.c")

# By the number that a compiled program knows each by. Nothing says when the last of those is gone.
_tapes: dict[int, Tape] = {}


def widened(form: Form, types: Sequence[Tensor]) -> list[Tensor]:
    """Return the types in which an op gets its operands: without x64, int32 stands for int64."""
    wide = list(types)
    places = (at for at, is_there in enumerate(form.present) if is_there)
    for index, at in enumerate(() if jax.enable_x64.value else places):
        dtype, allowed = types[index].dtype, input_dtypes(form.spec, input_at(form.spec, at))
        if dtype in ("int32", "uint32") and not is_among(dtype, allowed):
            wider = as_dtype(f"{dtype.kind}8")
            wide[index] = Tensor(wide[index].shape, wider if is_among(wider, allowed) else dtype)
    return wide


def in_jax_dtypes(form: Form, resolved: Resolved, operands: Sequence[Any]) -> Form:
    """Return the form, with casts around it if the op has 64 bits where JAX does not."""
    marks = tuple(
        x.dtype != t.dtype for x, t in zip(operands, filter(None, resolved.inputs), strict=False)
    )
    held = (jax.dtypes.canonicalize_dtype(y.dtype) == y.dtype for y in resolved.named.values())
    return (
        form
        if all(held) and not any(marks)
        else form.derived("narrow", marks, saved_among(resolved))
    )


@cache
def effects() -> Any:
    """Return what marks an impure call."""
    return jax.make_jaxpr(lambda: io_callback(lambda: None, None))().effects


def compiled(form: Form, resolved: Resolved, types: Sequence[Any], *operands: Any) -> Any:
    """Return the outputs, which have these types, as JAX's own primitives make them."""
    form = in_jax_dtypes(form, resolved, operands)
    if not form.traced and _shim():
        with suppress(NeedsPythonError):
            number = _recorded(form, operands, types)
            (scratch,) = types_beside(
                types, [Tensor((_tapes[number].scratch_bytes,), as_dtype("uint8"))]
            )
            call = jax.ffi.ffi_call(
                "opreg", [*types, scratch], has_side_effect=not resolved.is_pure
            )
            return call(*operands, tape=number)[:-1]
    back: Any = jax.pure_callback if resolved.is_pure else io_callback
    return back(partial(_run, form), tuple(types), *operands)


def _run(form: Form, *arrays: Any) -> Any:
    return form.run(arrays)


def _recorded(form: Form, operands: Sequence[Any], types: Sequence[Any]) -> int:
    """Return a tape's number, which is the same in any process, as JAX's cache needs."""
    root = form.root
    places = [Place(at, 0, x.shape, as_dtype(x.dtype)) for at, x in enumerate((*operands, *types))]
    about = root.spec.name, identity(root.spec, root.vocabulary), root.arguments, root.present
    digest = blake2b(repr((about, form.steps, places, native().isa)).encode(), digest_size=8)
    number = int.from_bytes(digest.digest()) >> 1
    if number not in _tapes:
        inputs = with_absent(form.inputs(places))
        layouts: Any = tuple(x if x is ABSENT else Layout(x.shape, x.dtype) for x in inputs)
        plan = exact_plan(form.spec, layouts, form.arguments)
        plan.record(tape := Tape(plan.resolved), inputs, places[len(operands) :])
        ffi, lib = native().ffi, native().lib
        pointers = ffi.addressof(lib, "opreg_play"), tape.finished()
        play, struct = (ctypes.c_void_p(int(ffi.cast("uintptr_t", x))) for x in pointers)
        with registry_lock:
            if number not in _tapes:
                if not _shim().opreg_add_tape(ctypes.c_int64(number), play, struct):
                    raise MemoryError
                _tapes[number] = tape
    return number


@cache
def _shim() -> Any:
    """Return the library that XLA calls, or None if there is no compiler to build it."""
    headers = Path(jax.ffi.include_dir())
    key = sha256(SHIM.read_bytes() + (headers / "xla/ffi/api/c_api.h").read_bytes()).hexdigest()
    with TemporaryDirectory(prefix="opreg-") as folder:
        if not (file := cache_folder() / f"xla-{key[:32]}.so").exists():
            command = [*compiler(), "-O2", "-shared", "-fPIC", "-I", str(headers), str(SHIM)]
            try:
                run([*command, "-o", str(built := Path(folder, file.name))], str(SHIM))
            except KernelError:
                return None
            with suppress(OSError, FormatError):
                file.parent.mkdir(parents=True, exist_ok=True)
                write_atomically({file: built.read_bytes()})
            file = built
        library = ctypes.CDLL(str(file))
    jax.ffi.register_ffi_target("opreg", jax.ffi.pycapsule(library.opreg_handle), platform="cpu")  # type: ignore[no-untyped-call]
    return library
