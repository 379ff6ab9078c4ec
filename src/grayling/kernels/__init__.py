"""The hot loops, as C++ headers for both devices, and what Python reads of them."""
