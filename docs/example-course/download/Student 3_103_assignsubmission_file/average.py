numbers = input().split()
print(f"{sum(numbers) / len(numbers):.1f}")
