"""The papers' experiments. Each module's `run` returns a `Report`, and draws nothing."""
