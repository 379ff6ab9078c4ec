"""How far each count can be trusted: by Laplace's approximation, by a network that reads it, and by sampling."""
