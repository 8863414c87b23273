"""The baselines of Jain et al. 2018. Each learns from a `Task` and embeds its test texts."""
