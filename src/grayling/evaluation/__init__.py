"""How well the methods do, and the training of the networks."""
