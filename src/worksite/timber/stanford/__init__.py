"""StanForD 2010, in which forest machines report. Diameters are in mm, lengths in cm and volumes in m³."""
