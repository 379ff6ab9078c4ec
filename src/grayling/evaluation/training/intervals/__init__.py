"""The training of the network that gives each count its interval."""
