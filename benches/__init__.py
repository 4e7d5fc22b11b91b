"""Benchmarks. Run `python -m benches --help`."""
