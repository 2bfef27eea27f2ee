"""Features in, calibrated class probabilities out."""
