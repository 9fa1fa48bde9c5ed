"""A seeded news corpus whose stories and storms are known. Every place, person and outlet in it is invented."""

from mediastorm.corpus.simulator.distortions import DISTORTIONS
from mediastorm.corpus.simulator.gdelt import PlantedChange, write_gdelt
from mediastorm.corpus.simulator.scenario import PlantedStorm, Scenario
from mediastorm.corpus.simulator.simulation import Simulation, Truth, simulate, write_corpus

__all__ = [
    "DISTORTIONS",
    "PlantedChange",
    "PlantedStorm",
    "Scenario",
    "Simulation",
    "Truth",
    "simulate",
    "write_corpus",
    "write_gdelt",
]
