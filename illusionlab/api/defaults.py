"""The defaults of options that belong to one command. The help text reads them here."""

RANK = 1
DIFFERENT = 0.4
PAPER = "a4"
GALLERY = "gallery.html"
SEEDS = 10
DISTILLED = "distilled.npz"
LESSONS, SAMPLES = 20_000, 2000
CHROMA = 40.0
MIN_DRIFT = 4.0
STUDIED = 5
