"""What a model's scores are worth, and which threshold to use."""
