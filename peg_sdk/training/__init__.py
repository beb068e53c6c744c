"""Recipes, and the running of the long jobs that they describe."""
