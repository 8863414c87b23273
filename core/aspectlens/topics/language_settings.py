from aspectlens.topics.language.settings import PLAIN, SIZES, VARIANTS

__all__ = ["PLAIN", "SIZES", "VARIANTS"]
