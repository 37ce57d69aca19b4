"""Quality, time and peak memory of everything that users call: `python -m benchmarks`."""
