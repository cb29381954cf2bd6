"""Your own footage: train a PoseTracker from files, and write its predictions to files."""

from posegp.footage.prediction import predict_files
from posegp.footage.training import train_from_files, training_report

__all__ = ["predict_files", "train_from_files", "training_report"]
