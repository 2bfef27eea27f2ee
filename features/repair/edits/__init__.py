"""One way to change a program."""
