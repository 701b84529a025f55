"""Trains a graph's variables, with ND4J's updaters."""

from opreg.training.loop import fit
from opreg.training.updaters import AdaGrad, Adam, Nesterovs, RmsProp, Sgd, Updater

__all__ = ["AdaGrad", "Adam", "Nesterovs", "RmsProp", "Sgd", "Updater", "fit"]
