"""Text for the model, under a budget."""
