"""Applies forms to TensorFlow's tensors, through a callback with a custom gradient."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial, reduce
from itertools import compress, count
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
from opreg.spec.resolution import REFUSALS, Resolved
from opreg.spec.vocabulary import Vocabulary

try:
    import tensorflow as tf
except ModuleNotFoundError as error:
    raise MissingExtraError(
        "tensorflow is not installed, and running ops in it needs it"
    ) from error

# They stand for any size where a rule cannot take a symbol. Most small numbers divide the first.
_GUESSES = 840, 1680, 1, 2, 3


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
        return self._calls(form, operands)[0]

    def _calls(self, form: Form, operands: Sequence[Any]) -> list[Resolved]:
        """Return the call on symbols, or else on each guess at the sizes that it accepts."""
        try:
            return [super().resolve(form, operands)]
        except (UndecidedError, UnknownSizeError) as error:
            calls, dtypes = [], [self.type_of(x).dtype for x in operands]
            for guess in _GUESSES:
                shapes = (tuple(guess if n is None else n for n in x.shape) for x in operands)
                with suppress(*REFUSALS):
                    calls.append(form.resolve([*map(Tensor, shapes, dtypes)]))
            if not calls:
                raise error
            return calls

    def apply(self, form: Form, operands: Sequence[Any]) -> Sequence[Any]:
        spec, tensors = form.spec, [*map(tf.convert_to_tensor, operands)]
        inputs = [input_at(spec, at) for at in compress(count(), form.present)]
        wanted = [bool(spec.body) or x.shape_only or x.name in spec.gradient_keys for x in inputs]
        wanted += [False] * len(form.traced)
        # TensorFlow does not say which gradients it needs, but refuses one that reaches this.
        names = [*(x.name for x in inputs), *form.traced]
        barred = [not flag and x.dtype.is_floating for x, flag in zip(tensors, wanted, strict=True)]
        for at in compress(count(), barred):
            why = f"{form.root.spec.name} has no gradient for {names[at]}"
            tensors[at] = tf.raw_ops.PreventGradient(input=tensors[at], message=why)

        def gradient(*seeds: Any) -> Any:
            pairs = zip(seeds, saved_among(self.resolve(form, tensors)), strict=True)
            given = [None if g is None or saved else tf.convert_to_tensor(g) for g, saved in pairs]
            found = zip(
                self.gradients(form, tensors, outputs, given, wanted), tensors, barred, strict=True
            )
            return [tf.zeros_like(x) if is_barred else dx for dx, x, is_barred in found]

        if not tensors:
            return self._run(form, tensors)
        call = tf.custom_gradient(lambda *x: (self._run(form, x), gradient))
        outputs: Sequence[Any] = call(*tensors)
        return outputs

    def _run(self, form: Form, tensors: Sequence[Any]) -> list[Any]:
        if tf.executing_eagerly():
            return [*map(tf.constant, form.run([*map(as_array, tensors)]))]
        first, *_ = calls = self._calls(form, tensors)
        dtypes = [tf.as_dtype(y.dtype.name) for y in first.named.values()]
        settings = {"stateful": not first.is_pure, "name": form.spec.name}
        outputs = [
            *tf.nest.flatten(tf.numpy_function(partial(_call, form), tensors, dtypes, **settings))
        ]
        for y, *types in zip(outputs, *(call.named.values() for call in calls), strict=True):
            shapes = (
                tf.TensorShape([n if type(n) is int else None for n in t.shape]) for t in types
            )
            y.set_shape(reduce(tf.TensorShape.most_specific_compatible_shape, shapes))
        return outputs


def _call(form: Form, *arrays: Any) -> Any:
    outputs = form.run([*map(np.asarray, arrays)])
    return outputs if outputs[1:] else outputs[0]
