"""The command line. It parses and prints, and imports the numeric libraries only once a command runs."""
