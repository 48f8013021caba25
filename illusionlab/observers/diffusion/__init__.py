"""DDIM inversion on torch and diffusers. Importing `hub` alone loads neither."""
