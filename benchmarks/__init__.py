"""Timings beside the peers and beside the bare library calls. Run `make bench`."""
