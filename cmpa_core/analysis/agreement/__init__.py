"""How far annotators agree, and which classes they confuse. Nothing here needs a fitted model."""
