"""The factors of the likelihood, and how each is learned."""
