"""Save and load models: one zip file of arrays and JSON, with no pickle.

docs/model-format.md describes the file.
"""

from posegp.storage.archive import FORMAT_VERSION, load, save

__all__ = ["FORMAT_VERSION", "load", "save"]
