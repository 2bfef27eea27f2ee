"""The causes of mistakes, and findings of them."""
