"""The benchmark's parts. Each module that is not a rig has `async def measure(base: Path)`."""
