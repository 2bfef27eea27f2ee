def initials(title):
    """The first letter of each word, in capitals.

    >>> initials("random access memory")
    'RAM'
    >>> initials("  Solid  state drive")
    'SSD'
    """
    return "".join(word[0] for word in title.split()).upper()
