"""How far a fit can be trusted: scores against gold, and studies that need none."""
