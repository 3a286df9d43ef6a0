"""Simulated crowds, whose true labels, communities and abilities are known."""

from cmpa_core.simulation.crowd import Drawn, Size
from cmpa_core.simulation.simulator import Simulation, Simulator

__all__ = ["Drawn", "Simulation", "Simulator", "Size"]
