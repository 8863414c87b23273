from aspectlens.cli.train.own import language_model

__all__ = ["language_model"]
