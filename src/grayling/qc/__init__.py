"""What a user should be told of a library, and of each sample beside the rest of its study."""
