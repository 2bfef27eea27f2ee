def fare(km):
    if km < 0:
        raise ValueError("negative")
    cost = 3 + 2 * km
    if cost > 25:
        cost = 25
    return cost
