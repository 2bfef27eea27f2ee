def fare(km):
    if km < 0:
        raise ValueError("negative")
    return 3 + 2 * km
