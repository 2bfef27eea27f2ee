"""Predicting from a trained model with numpy alone: nothing here imports training, scikit-learn, SciPy or pandas."""
