"""What only makes the GP quicker or its search surer: starts, steps and precision."""
