"""The color that looks, on a new ground, as another does on its old one."""
