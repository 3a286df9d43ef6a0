"""What people do with a fit: verdicts, rulings, the queue, the budget, and changes between fits."""
