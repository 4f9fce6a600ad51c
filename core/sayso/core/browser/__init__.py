"""The browser that the agent reads and acts with."""
