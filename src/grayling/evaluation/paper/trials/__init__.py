"""The parts of the study that bring their own data. Each gives the rows of one figure."""
