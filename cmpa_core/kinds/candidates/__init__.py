"""What classes, ticks and anaphora share: they weigh candidate labels by abilities."""
