"""What models learn from held-out clips: smoothing, decoding and calibration."""
