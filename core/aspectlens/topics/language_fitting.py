from aspectlens.topics.language import train_language_model

__all__ = ["train_language_model"]
