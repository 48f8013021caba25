"""Draws docs/images/audit.png: the page's first finding and its proof, for a made-up map.

python benchmarks/audit_picture.py
"""

import io
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from audit_designs import choropleth
from PIL import Image
from playwright.sync_api import sync_playwright

import illusionlab

OUT, WIDTH, MARGIN = Path(__file__).parents[1] / "docs/images/audit.png", 720, 20

with TemporaryDirectory() as folder, sync_playwright() as playwright:
    print(illusionlab.audit(choropleth(), folder, mend=False).findings[0])
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": WIDTH, "height": 900}, reduced_motion="reduce")
    page.goto(Path(folder, "index.html").as_uri())
    card = page.locator(".card").first
    before = Image.open(io.BytesIO(card.screenshot()))
    card.locator(".proof").click()
    after = Image.open(io.BytesIO(card.screenshot()))
sheet = Image.new("RGB", (2 * before.width + 3 * MARGIN, before.height + 2 * MARGIN), "#d4d4d4")
sheet.paste(before, (MARGIN, MARGIN))
sheet.paste(after, (before.width + 2 * MARGIN, MARGIN))
sheet.save(OUT, optimize=True)
