"""Turns the examples on a Markdown page into a program that checks them.

A block whose first line is a comment naming a file is saved as that file. In a `python` block, a
comment after `print(...)` is what it must print. A `console` block's commands must print what
follows them, where `...` stands for anything.
"""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```$", Path(page).read_text(), re.MULTILINE | re.DOTALL)


def run_python(code, namespace):
    pattern = re.compile(r"print\((.*)\)  # (.*)")
    unseen = {line[2] for line in pattern.finditer(code)}

    def expect(expected, *values):
        printed = " ".join(map(str, values))
        assert printed == expected, f"printed {printed!r}, but the page says {expected!r}"
        unseen.discard(expected)

    namespace["expect"] = expect
    exec(pattern.sub(lambda line: f"expect({line[2]!r}, {line[1]})", code), namespace)
    assert not unseen, f"the page says {unseen}, but that was never printed"


def run_console(session):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for exchange in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
        command, _, expected = exchange.partition("\n")
        done = subprocess.run(
            command, shell=True, env=os.environ | {"PATH": path}, capture_output=True, text=True
        )
        matches = doctest.OutputChecker().check_output(expected, done.stdout, doctest.ELLIPSIS)
        assert matches, f"{command} printed:\n{done.stdout}{done.stderr}"


def run(examples):
    """Run the blocks in the working folder, and return how many were run or saved."""
    namespace, count = {}, 0
    for language, text in examples:
        if file := re.match(r"(?:#|/\*) ([\w/]+\.\w+)(, continued)?(?: \*/)?\n", text):
            Path(file[1]).parent.mkdir(exist_ok=True)
            with Path(file[1]).open("a" if file[2] else "w") as stream:
                stream.write(text)
        elif language == "python":
            run_python(text, namespace)
        elif language == "console":
            run_console(text)
        else:
            assert language in ("sh", "text"), f"a {language} block must name its file"
            continue
        count += 1
    return count


if __name__ == "__main__":
    print(run(blocks(sys.argv[1])))
