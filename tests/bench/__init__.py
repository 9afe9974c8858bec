"""The benchmark: `tools/dev bench`. docs/benchmarks.md describes its method."""
