"""Differentiable graphs of ops."""

from opreg.graph.graph import Graph
from opreg.graph.node import Node

__all__ = ["Graph", "Node"]
