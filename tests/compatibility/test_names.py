"""Pins what programs are written against. Lines may join public.txt, but none may leave it."""

import inspect
import re
from importlib import import_module
from pathlib import Path

from pydantic import BaseModel

import opreg
from opreg.calls.builder import Builder
from opreg.spec.inference import Inferred

MODULES = ["", ".errors", ".shapes", ".spec", ".layers", ".graph", ".testing", ".training"]
MODULES += [f".interop.{name}" for name in ("onnx", "tensorflow", "torch", "jax", "dask")]


def parameters(function):
    """Return the signature without its annotations."""
    plain = [p.replace(annotation=p.empty) for p in inspect.signature(function).parameters.values()]
    return str(inspect.Signature(plain))


def describe(name, value):
    if not inspect.isclass(value):
        yield name + (parameters(value) if inspect.isroutine(value) else "")
    elif issubclass(value, Exception):
        yield from (f"{name} is {base.__name__}" for base in value.__mro__[1:-3])
    elif issubclass(value, BaseModel):
        for field, info in value.model_fields.items():
            default = "..." if isinstance(info.default, BaseModel) else info.default
            yield f"{name}.{info.alias or field}" + ("" if info.is_required() else f" = {default}")
    else:
        own = [vars(base) for base in value.__mro__ if base.__module__.startswith("opreg")]
        yield name
        for member in {m for members in own for m in members if m[0] != "_" or m == "__init__"}:
            yield from describe(f"{name}.{member}", getattr(value, member))


def public_surface():
    for module in (import_module(f"opreg{name}") for name in MODULES):
        for name in module.__all__:
            repeated = module is not opreg and name in opreg.__all__
            yield from describe(f"{module.__name__}.{name}", repeated or getattr(module, name))
    yield from describe("builder", Builder)
    yield from describe("inferred", Inferred)
    for name, spec in opreg.default_registry.items():
        yield from describe(f"ops.{name}", getattr(opreg.ops, name))
        yield from (f"ops.{alias} is {name}" for alias in spec.aliases)
        for kind in ("iargs", "targs", "bargs"):
            for at, argument in enumerate(getattr(spec, kind)):
                yield f"ops.{name} {kind}[{at}] is {' '.join([argument.name, *argument.enum])}"


def extends(signature, old):
    """Return whether it only adds a default, or parameters with defaults that move no old one."""
    gaps = r"(?=, \*[,*]|\)$)" + r"|(?=, [^*]*$)" * ("*" in old)
    parts = map(re.escape, re.split(gaps, old))
    return signature.startswith(f"{old} = ") or bool(
        re.fullmatch(r"(, \w+=[^,]+)*".join(parts), signature)
    )


def test_the_public_names_and_signatures_are_the_pinned_ones():
    pinned = Path(__file__).with_name("public.txt").read_text().splitlines()
    found = set(public_surface())
    gone = {line for line in set(pinned) - found if not any(extends(new, line) for new in found)}
    assert not gone, "a program may rely on these"
    assert not found - set(pinned), "\n".join(["Pin these:", *sorted(found - set(pinned))])
