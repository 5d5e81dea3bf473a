"""How often the passage that people marked as the answer reaches the reply."""
