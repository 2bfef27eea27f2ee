"""From a class to a line, a reason and the errors behind the first."""
