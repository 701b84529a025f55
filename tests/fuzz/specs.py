"""Random expressions and damaged spec files. Each must give an OpError or a right answer."""

import re
import shutil
from contextlib import suppress

import opreg
from opreg.base.paths import specs_folder

FILES = sorted(file.relative_to(specs_folder()) for file in specs_folder().rglob("*.toml"))
NUMBERS = ["M", "N", "k", "0", "1", "2", "3", "7", "64", "65", str(2**31), str(2**63 - 1)]
ODDITIES = [
    *("x", "x.shape", "x.dtype", "x.size", "x.__class__", "None", "True", "1.5", "1e999", "'a'"),
    *("T", "int8", "[]", "()", "b''", "...", "1j", "lambda: 0", "f'{k}'", "(k := 1)", "{1}", "\0"),
]
OPERATORS = ["+", "-", "*", "//", "%", "**", "<", "==", "!=", ">=", "and", "or"]
FUNCTIONS = ["min", "max", "sum", "prod", "len", "broadcast", "reduce", "windows", "other_axes"]
WORDS = [*NUMBERS, *ODDITIES, *"[]{}()=,.*-\"'#\n\\", "[[", "true", "nan", "2020-01-01", "from"]


def number(dice, depth):
    """Return an expression that means the same in Python."""
    if not depth or dice.random() < 0.2:
        return dice.choice(NUMBERS)
    a, b, c = (number(dice, depth - 1) for _ in range(3))
    operator = dice.choice(OPERATORS)
    binary = f"({a} {operator} {dice.randrange(70) if operator == '**' else b})"
    others = [f"-{a}", f"({a} if {b} else {c})", f"max({a}, {b})", f"[{a}, {b}, {c}][1:][-1]"]
    return dice.choice([binary] * 6 + others)


def anything(dice, depth):
    if not depth or dice.random() < 0.2:
        return dice.choice(NUMBERS + ODDITIES)
    a, b, c = (anything(dice, depth - 1) for _ in range(3))
    operator, function = dice.choice([*OPERATORS, "/", "in", "is", "<<"]), dice.choice(FUNCTIONS)
    calls = [f"{function}({a})", f"{function}({a}, {b})", f"{function}({a}, *{b}, axes={c})"]
    lists = [f"[{a}, *{b}]", f"{a}[{b}]", f"{a}[{b}:{c}]", f"{a}.rank"]
    return dice.choice(
        [f"({a} {operator} {b})", f"(not {a})", f"({a} if {b} else {c})", *calls, *lists]
    )


def damaged(dice, text):
    words = re.findall(r"\w+|\s+|.", text)
    for _ in range(dice.randint(1, 2)):
        at = dice.randrange(len(words))
        alike = [word for word in words if word.isidentifier() == words[at].isidentifier()]
        word = dice.choice(dice.choice([WORDS, alike, alike, [""]]))
        words[at : at + dice.choice([0, 1, 1, 1])] = [word]
    return "".join(words)


def infer_with(text, place, shape, k):
    rules = {"input": "[M, N]", "let": "0", "require": "True", "output": "[value % 1000]"}
    rules[place] = text
    spec = opreg.OpSpec(
        name="fuzzed",
        types={"T": "any"},
        iargs=[{"name": "k"}],
        inputs=[{"name": "x", "type": "T", "shape": rules["input"]}],
        let={"value": rules["let"]},
        require=[{"that": rules["require"], "else": "no"}],
        outputs=[{"name": "y", "type": "T", "shape": rules["output"]}],
    )
    registry = opreg.Registry()
    registry.register(spec)
    return opreg.infer("fuzzed", [opreg.TensorType(shape, "int8")], k=k, registry=registry)


def arithmetic(dice, folder):
    text, (M, N, k) = number(dice, 3), (dice.randrange(6) for _ in range(3))
    (y,) = infer_with(text, "let", (M, N), k)
    assert y.shape == (eval(text, {"M": M, "N": N, "k": k}) % 1000,), (text, M, N, k)


def nonsense(dice, folder):
    text = dice.choice([number, anything, anything])(dice, dice.randint(1, 3))
    text = damaged(dice, text) if dice.random() < 0.2 else text
    place = dice.choice(["input", "let", "require", "output"])
    infer_with(text, place, dice.choice([(2, 3), (0, 1), ("A", "B")]), dice.randint(-1, 3))


def spec_file(dice, folder):
    if not (folder / "specs").exists():
        shutil.copytree(specs_folder(), folder / "specs")
    original = folder / "specs" / dice.choice(FILES)
    path, registry = original.with_name("damaged.toml"), opreg.Registry()
    path.write_text(damaged(dice, original.read_text()))
    (spec,) = opreg.load(path, registry=registry, library="never opened")
    for example in spec.examples:
        with suppress(opreg.OpError):
            opreg.infer(spec.name, example.inputs, registry=registry, **example.arguments)


def outcome(dice, folder):
    try:
        dice.choice([arithmetic, nonsense, nonsense, spec_file])(dice, folder)
    except opreg.OpError:
        return "refused"
    return "inferred"
