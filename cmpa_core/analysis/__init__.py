"""What follows from a fit, for any kind of label, in the user's own ids and labels."""
