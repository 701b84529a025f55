"""Applies forms to TensorFlow's tensors, through a callback with a custom gradient."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import compress
from typing import Any

import numpy as np

from opreg.dtypes import Array, DType, as_dtype
from opreg.errors import MissingExtraError, ShapeError
from opreg.interop.bridge import Bridged
from opreg.interop.forms import Form
from opreg.interop.library import Library, saved_among
from opreg.shapes.symbolic import Symbols, UndecidedError, UnknownSizeError
from opreg.shapes.tensor_type import Tensor, TensorType
from opreg.spec.binding import input_at
from opreg.spec.operands import as_array
from opreg.spec.registry import Registry, chosen
from opreg.spec.resolution import Resolved
from opreg.spec.vocabulary import Vocabulary

try:
    import tensorflow as tf
except ModuleNotFoundError as error:
    raise MissingExtraError(
        "tensorflow is not installed, and running ops in it needs it"
    ) from error

# It stands for any size where a rule cannot take a symbol, and most small numbers divide it.
_ANY_SIZE = 840


def bridged(name: str, registry: Registry | None, op: Callable[..., Any]) -> Bridged:
    """Return what `op` does."""
    spec = chosen(registry)[name]
    # AutoGraph would otherwise rewrite all of opreg that a call goes through.
    call = tf.autograph.experimental.do_not_convert(_TensorFlow().call)
    return Bridged(partial(call, spec, Vocabulary.of(registry)), spec, op, registry)


class _TensorFlow(Library):
    def stand_in(self, x: Any) -> DType | None:
        is_tensor = tf.is_tensor(x) or hasattr(x, "__tf_tensor__")
        return as_dtype(tf.as_dtype(x.dtype).name) if is_tensor else None

    def convert(self, x: Any, array: Array) -> Any:
        return tf.constant(array)

    def type_of(self, x: Any) -> Tensor:
        if x.shape.rank is None:
            raise ShapeError("the rank of an input is not known; state it with tf.ensure_shape")
        dims = TensorType(x.shape.as_list(), "bool").shape
        return Tensor(tuple(map(Symbols().enter, dims)), as_dtype(x.dtype.name))

    def resolve(self, form: Form, operands: Sequence[Any]) -> Resolved:
        try:
            return super().resolve(form, operands)
        except (UndecidedError, UnknownSizeError):
            shapes = ([_ANY_SIZE if n is None else n for n in x.shape] for x in operands)
            dtypes = (self.type_of(x).dtype for x in operands)
            return form.resolve([*map(Tensor, map(tuple, shapes), dtypes)])

    def apply(self, form: Form, operands: Sequence[Any]) -> Sequence[Any]:
        tensors, spec = [*map(tf.convert_to_tensor, operands)], form.spec
        names = (input_at(spec, at).name for at in range(len(form.present)))
        has_rule = [bool(spec.body) or name in spec.gradient_keys for name in names]
        wanted = [*compress(has_rule, form.present), *[False] * len(form.traced)]

        def gradient(*seeds: Any) -> Any:
            pairs = zip(seeds, saved_among(self.resolve(form, tensors)), strict=True)
            given = [None if g is None or saved else tf.convert_to_tensor(g) for g, saved in pairs]
            return self.gradients(form, tensors, outputs, given, wanted)

        if not tensors:
            return self._run(form, tensors)
        outputs: Sequence[Any] = tf.custom_gradient(lambda *x: (self._run(form, x), gradient))(
            *tensors
        )
        return outputs

    def _run(self, form: Form, tensors: Sequence[Any]) -> list[Any]:
        if tf.executing_eagerly():
            return [*map(tf.constant, form.run([*map(as_array, tensors)]))]
        resolved = self.resolve(form, tensors)
        types = [*resolved.named.values()]
        dtypes = [tf.as_dtype(y.dtype.name) for y in types]
        call = tf.numpy_function(
            partial(_call, form),
            tensors,
            dtypes,
            stateful=not resolved.is_pure,
            name=form.spec.name,
        )
        pairs = zip(tensors, filter(None, resolved.inputs), strict=False)
        is_guess = any(
            n is None and type(m) is int
            for x, t in pairs
            for n, m in zip(x.shape, t.shape, strict=True)
        )
        outputs = tf.nest.flatten(call)
        for y, made in zip(outputs, types, strict=True):
            y.set_shape([n if type(n) is int and not is_guess else None for n in made.shape])
        return outputs  # type: ignore[no-any-return]


def _call(form: Form, *arrays: Any) -> Any:
    outputs = form.run([*map(np.asarray, arrays)])
    return outputs if outputs[1:] else outputs[0]
