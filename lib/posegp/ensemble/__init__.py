"""`EnsembleGPRegressor` (`regressor.py`), and its members. It is built on the small library."""
