"""One way to run a program on cases, with two engines, and one way to grade what it prints."""
