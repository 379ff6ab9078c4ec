"""Inputs that stress time and memory, from any genome and its GTF. The order of the random draws defines them."""
