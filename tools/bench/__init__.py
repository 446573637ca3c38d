"""Benchmarks, each beside its limit or peer."""
