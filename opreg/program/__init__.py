"""Ops applied to values: the tracer, the intermediate form, and the passes that rewrite it."""
