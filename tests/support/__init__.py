"""A scripted model server, which the demo and the benchmarks use too."""
