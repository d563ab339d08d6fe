"""The files that people edit: the config and the recipes."""
