"""The game: campaigns that collect judgments from players, with the model in the loop."""
