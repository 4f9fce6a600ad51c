"""What a step's check can ask for, and how each kind is judged."""
