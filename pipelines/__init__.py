"""Read, split, fit, score and render."""
