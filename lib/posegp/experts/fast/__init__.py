"""What only makes the experts and the gate quicker: shared distances, and the solver."""
