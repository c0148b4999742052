"""Runnable benchmarks. Each is `python -m benchmarks.NAME`; docs/benchmarks.md has the results."""
