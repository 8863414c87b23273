from aspectlens.cli.train.own import lens

__all__ = ["lens"]
