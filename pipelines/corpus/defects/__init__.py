"""The corpus of seven kinds of defect."""
