"""The corpora that ship with misstep, and the code that builds them."""
