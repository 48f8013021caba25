"""Reading what people write: plate files, swatches, tables and images."""
