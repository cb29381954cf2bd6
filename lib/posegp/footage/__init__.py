"""Your own footage: train a PoseTracker from files, and write its predictions to files."""

from posegp.footage.prediction import predict_files
from posegp.footage.report import training_report
from posegp.footage.training import train_from_files

__all__ = ["predict_files", "train_from_files", "training_report"]
