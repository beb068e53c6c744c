"""Outlines from drawings and solids. Importing the readers takes a second, so do it late."""
