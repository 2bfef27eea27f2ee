"""One submission in, named numbers out."""
