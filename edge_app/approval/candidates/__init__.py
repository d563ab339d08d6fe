"""Models, recipes and matrices that wait for approval, and their way into and out of service."""
