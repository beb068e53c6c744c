"""`peg-skill collect`: training images from random exploration on the twin."""
