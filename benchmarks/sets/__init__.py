"""Sets with known truth, made from a data folder. The order of the random draws is part of each set's definition."""
