"""The parts of a spec, for ops declared in Python. A spec file has the same fields."""

from opreg.spec.arguments import Argument
from opreg.spec.kernel import Kernel
from opreg.spec.model import Example, OpSpec, Requirement
from opreg.spec.raw_call import RawCall
from opreg.spec.tensors import Input, Output

__all__ = ["Argument", "Example", "Input", "Kernel", "OpSpec", "Output", "RawCall", "Requirement"]
