"""The study behind the figures. It is private, and rules/paper.smk runs it."""
