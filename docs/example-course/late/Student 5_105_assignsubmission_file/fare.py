def fare(km):
    return min(3 + 2 * km, 25)
