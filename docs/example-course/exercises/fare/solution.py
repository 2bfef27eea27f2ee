def fare(km):
    if km < 0:
        raise ValueError("a distance cannot be negative")
    return min(3 + 2 * km, 25)
