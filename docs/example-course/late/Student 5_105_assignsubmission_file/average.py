values = list(map(int, input().split()))
print("%.1f" % (sum(values) / len(values)))
