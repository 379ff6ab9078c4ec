"""A graph network that stands in for EM: its weights, and their training. kernels/solve/network.h runs it."""
