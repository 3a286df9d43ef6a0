from .crowd import Drawn, Size
from .simulator import Simulation, Simulator

__all__ = ["Drawn", "Simulation", "Simulator", "Size"]
