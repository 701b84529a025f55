"""Runs a function in a child process, so that a kernel that crashes takes only that down."""

import faulthandler
import multiprocessing
import resource
import signal
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from opreg.errors import KernelError

Result = TypeVar("Result")


class CrashError(KernelError):
    """The child died before it had a result. `signal` is what killed it, or 0 if it exited."""

    def __init__(self, message: str, signal: int = 0) -> None:
        super().__init__(message)
        self.signal = signal


def run_isolated(function: Callable[[], Result], seconds: int) -> Result:
    """Return or raise what the function does. Raise CrashError if it dies or runs out of time."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_report, args=(function, seconds, sender))
    with receiver:
        with sender:
            child.start()
        try:
            succeeded, value = receiver.recv()
        except EOFError:
            child.join()
            raise _crash(child.exitcode or 0, seconds) from None
        finally:
            child.kill()
            child.join()
    if not succeeded:
        raise value
    return value  # type: ignore[no-any-return]


def _report(function: Callable[[], Any], seconds: int, sender: Connection) -> None:
    faulthandler.disable()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # The default actions also stop a kernel that never returns to Python.
    for number in (signal.SIGINT, signal.SIGALRM):
        signal.signal(number, signal.SIG_DFL)
    signal.alarm(seconds)
    try:
        sender.send((True, function()))
    except Exception as error:
        sender.send((False, error))


def _crash(exit_code: int, seconds: int) -> CrashError:
    if exit_code == -signal.SIGALRM:
        return CrashError(f"it was still running after {seconds} seconds", -exit_code)
    if exit_code < 0:
        return CrashError(f"the kernel crashed with {signal.Signals(-exit_code).name}", -exit_code)
    return CrashError(f"the kernel ended the process with status {exit_code}")
