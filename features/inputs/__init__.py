"""Examples, variations and made-up inputs for an exercise. It runs programs through an Engine, and knows none."""
