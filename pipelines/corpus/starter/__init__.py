"""A synthetic corpus: first-year problems, edited solutions, and the labels that the judge gave them."""
