"""A language model that explains topics by writing on them. PyTorch is loaded on first use."""

from aspectlens.topics.language.fitting import train_language_model
from aspectlens.topics.language.model import LanguageModel

__all__ = ["LanguageModel", "train_language_model"]
