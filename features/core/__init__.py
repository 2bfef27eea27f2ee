"""What every analyser shares: the program, its tokens, the submission, findings and their causes."""
