# What made the seam locator's shipped weights. `peg-skill plugins seam` lists the options.
format: 1
augmentation: {type: srm}
trainer: {type: seam}
