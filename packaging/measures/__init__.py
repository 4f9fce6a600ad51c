"""The benchmark's parts. Each module but `rig` has `async def measure(base: Path)`."""
