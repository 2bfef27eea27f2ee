"""Tests learnt from a problem's labelled submissions, which stand in for the hidden ones that labelled them."""
