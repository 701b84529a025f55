"""Writes graphs as standard ONNX."""
