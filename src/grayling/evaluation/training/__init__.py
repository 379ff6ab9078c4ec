"""The training of the graph network that stands in for EM. kernels/solve/network.h runs it."""
