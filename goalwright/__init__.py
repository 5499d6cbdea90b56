"""A game agent that compiles rules into an editable goal lattice, plays by it, and says why."""

from typing import TYPE_CHECKING, Any

from kb.errors import InputError

if TYPE_CHECKING:
    from goalwright.agent import Agent

__all__ = ["Agent", "InputError"]


def __getattr__(name: str) -> Any:
    """Import the API on first use, so that `--help` does not wait for it."""
    if name != "Agent":
        raise AttributeError(name)
    from goalwright.agent import Agent

    return Agent
