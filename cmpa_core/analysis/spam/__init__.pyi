from .strictness import DEFAULT_STRICTNESS, Strictness

__all__ = ["DEFAULT_STRICTNESS", "Strictness"]
