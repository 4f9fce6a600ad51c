"""What the model can call. Each tool describes a call; the gate decides when it runs."""
