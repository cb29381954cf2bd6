"""A package, so that the benchmarks find it before the `tests` that sleap-io installs."""
