"""The arithmetic of preferences, on integer arrays."""
