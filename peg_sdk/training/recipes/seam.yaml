# Trains the seam locator from nothing. `peg-skill plugins seam` lists the options.
format: 1
augmentation: {type: srm}
trainer: {type: seam}
