from aspectlens.cli.train.built_in import pico as train

__all__ = ["train"]
