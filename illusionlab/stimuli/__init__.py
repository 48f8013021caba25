"""What is shown: slots, palettes, shapes, plates, pictures, and their rasters."""
