"""One way to change a program: to mend a student's, or to plant a mistake in the reference."""
