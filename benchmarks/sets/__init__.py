"""Sets with known truth, and inputs that stress time and memory. The order of the random draws defines each."""
