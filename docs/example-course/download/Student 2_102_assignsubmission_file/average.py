total = 0
count = 0
for word in input().split():
    total += int(word)
    count += 1
print(f"{total // count:.1f}")
