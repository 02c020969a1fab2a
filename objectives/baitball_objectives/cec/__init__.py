"""The CEC bound-constrained suites, as the organisers' code computes them."""
