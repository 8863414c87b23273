"""Topics found without labels, and a language model that explains them."""
