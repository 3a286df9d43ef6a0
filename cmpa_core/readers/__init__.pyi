from .sources import Upload

__all__ = ["Upload"]
