"""From placements to weighted classes: the likelihood is fitted to a subset, and then weighs every fragment."""
