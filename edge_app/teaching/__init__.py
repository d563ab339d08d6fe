"""From a photo and its printed values to a recipe."""
