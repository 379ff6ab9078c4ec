"""What takes all the samples of a study."""
