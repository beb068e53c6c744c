"""Universal Robots' e-Series arms, and their built-in force sensor."""
