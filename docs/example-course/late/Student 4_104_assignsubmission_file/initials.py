def initials(title):
    return "".join([word[0] for word in title.upper().split()])
