from aspectlens.cli.train.own import summarizer

__all__ = ["summarizer"]
