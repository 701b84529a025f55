"""Every error that opreg raises, and the helpers that word them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Self

__all__ = [
    "ArgumentError",
    "ArgumentTypeError",
    "CheckError",
    "DTypeError",
    "DataError",
    "FormatError",
    "KernelError",
    "NonFiniteError",
    "OpError",
    "ShapeError",
    "SpecError",
    "UnknownOpError",
]


class OpError(Exception):
    """The base of every error that opreg raises."""

    @classmethod
    def worded_later(cls, word: Callable[[], str]) -> Self:
        """Return an error whose message is made when it is read, which a caught miss never is."""
        error = cls()
        vars(error)["_word"] = word
        return error

    @property
    def args(self) -> tuple[Any, ...]:
        """The message, as for any exception."""
        self._settle()
        return super().args

    @args.setter
    def args(self, args: tuple[Any, ...]) -> None:
        vars(self).pop("_word", None)
        BaseException.__init__(self, *args)

    def _settle(self) -> None:
        if word := vars(self).get("_word"):
            self.args = (word(),)

    def __str__(self) -> str:
        # KeyError would otherwise put the message in quotes.
        return str(self.args[0]) if self.args else ""

    def __repr__(self) -> str:
        self._settle()
        return super().__repr__()

    def __reduce__(self) -> str | tuple[Any, ...]:
        self._settle()
        return super().__reduce__()


class ArgumentError(OpError, ValueError):
    """An argument, input or supplied output has a value that the op cannot use."""


class ArgumentTypeError(ArgumentError, TypeError):
    """An argument is missing, surplus, unknown or of the wrong type."""


class ShapeError(OpError, ValueError):
    """A shape breaks one of the op's rules."""


class DTypeError(OpError, TypeError):
    """A dtype breaks one of the op's rules."""


class UnknownOpError(OpError, KeyError):
    """No op is registered under a name."""


class NoSuchOpError(UnknownOpError, AttributeError):
    """The same, where the name was asked for as an attribute."""


class MissingExtraError(OpError, ImportError):
    """A package that one of opreg's extras brings is not installed."""


class FormatError(OpError, ValueError):
    """A file cannot be read or written, is damaged, or holds what opreg does not support."""


class SpecError(OpError, ValueError):
    """A spec is malformed, or cannot be registered or used as asked."""


class KernelError(OpError, RuntimeError):
    """A kernel is missing, cannot be built or loaded, or broke its contract."""


class DataError(OpError, ValueError):
    """A kernel found a fault in the data, such as an integer divisor of 0."""


class OutOfMemoryError(OpError, MemoryError):
    """An output, a temporary or a kernel's scratch memory is too large to allocate."""


class NonFiniteError(OpError, FloatingPointError):
    """An executor that watches for NaN or infinity found one, or a loss became one."""


class CheckError(OpError, AssertionError):
    """An op failed one of the checks in `opreg.testing`."""


def did_you_mean(word: object, choices: Iterable[str]) -> str:
    """Return a clause that offers the nearest choices, or "" if none is near."""
    from difflib import get_close_matches  # late, as only a mistake needs it

    by_lower_case = {choice.lower(): choice for choice in choices}
    near = get_close_matches(str(word)[:100].lower(), by_lower_case)
    near.sort(key=lambda match: not match.startswith(str(word).lower()))
    offers = " or ".join(repr(by_lower_case[match]) for match in near)
    return f"; did you mean {offers}?" if near else ""


def brief(value: object) -> str:
    """Return a value as a message shows it, cut short if it is long."""
    if isinstance(value, int) and value.bit_length() > 256:
        return f"a number of {value.bit_length()} bits"
    try:
        return f"{value!r:.80}"
    except RecursionError:
        return f"a {type(value).__name__} that nests too deeply"
    except ValueError:
        return f"a {type(value).__name__} with a number that is too long to show"


def reword(error: OpError, subject: str, *details: str) -> None:
    """Open the error's message with its subject, if any, and follow it with lines of detail."""
    error.args = ("\n  ".join([f"{subject}: {error}" if subject else str(error), *details]),)


class about:
    """Names the subject in any OpError that a `with` block raises.

    It is a class because a generator would cost more than a whole call of a small op.
    """

    __slots__ = ("_subject",)

    def __init__(self, subject: str) -> None:
        self._subject = subject

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, OpError):
            reword(error, self._subject)


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """Name the extra to install if the block's imports fail for want of a package."""
    try:
        yield
    except ModuleNotFoundError as error:
        message = f"{error.name} is not installed: install opreg with its `{extra}` extra"
        raise MissingExtraError(message) from error
