def initials(title):
    letters = ""
    for word in title.split(" "):
        letters += word[0].upper()
    return letters
