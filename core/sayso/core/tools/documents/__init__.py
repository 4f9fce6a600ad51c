"""Documents as the model reads them: a part at a time."""
