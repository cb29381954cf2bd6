"""What only makes the GPLVM and the inversion quicker."""
