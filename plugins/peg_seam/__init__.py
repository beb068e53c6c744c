"""The seam locator: marks peg and opening in each image, and fits the part's outline to them."""
