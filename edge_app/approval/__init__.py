"""The one way into service for a recipe or a model: differences, proof, replay and audit."""
