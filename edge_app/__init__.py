"""Labelgate: an open label inspection station for factory lines."""
