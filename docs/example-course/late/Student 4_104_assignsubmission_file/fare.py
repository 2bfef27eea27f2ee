def fare(km):
    if km < 0:
        raise ValueError("below zero")
    return min(25, 2 * km + 3)
