"""Who looks: the observer's protocol, its identity and calibration, and the models."""
