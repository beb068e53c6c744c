"""Settings classes: SI objects in Python that are also the sections of a cell file."""
