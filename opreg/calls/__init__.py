"""Calls on arrays: the builder, the functions of `opreg.ops`, the executor and `vjp`."""
