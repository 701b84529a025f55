"""DL4J's layers that have no parameters, as thin code over the ops."""

from opreg.layers.global_pooling import GlobalPooling
from opreg.layers.space_to_depth import SpaceToDepth

__all__ = ["GlobalPooling", "SpaceToDepth"]
