"""Seeded references and libraries with known truth.

Biases follow the physics of library preparation, not the aligner's model of them, so that tests of that model are fair.
"""

from grayling.simulate.expression import draw_expression
from grayling.simulate.genome import simulate_reference
from grayling.simulate.library import simulate_library
from grayling.simulate.options import Protocol
from grayling.simulate.write import write_library, write_simulation

__all__ = ["Protocol", "draw_expression", "simulate_library", "simulate_reference", "write_library", "write_simulation"]
