"""What every analyser shares: a program, its tokens, tree and scopes, and the submission that holds it."""
