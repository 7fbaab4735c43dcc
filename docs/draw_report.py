"""Draws the README's picture of the HTML report. It needs Chromium. From the project's root:

python3 docs/draw_report.py
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PICTURE = Path(__file__).resolve().with_name("report.png")
LINES = """2 cups plain flour, sifted
3 large eggs, at room temperature
1 (14-ounce) can coconut milk
2 sprigs fresh thyme or rosemary leaves
"""

chromium = shutil.which("chromium") or shutil.which("chromium-browser")
if not chromium:
    sys.exit("Chromium is not installed.")

with tempfile.TemporaryDirectory() as folder:
    page = Path(folder, "report.html")
    tag = [sys.executable, "-m", "purecrf", "tag", "-o", str(page)]
    subprocess.run(tag, input=LINES, text=True, check=True)
    # Chromium's sandbox does not start for root, and the page has no scripts.
    flags = ["--headless", "--no-sandbox", "--hide-scrollbars", "--window-size=860,500"]
    subprocess.run([chromium, *flags, f"--screenshot={PICTURE}", page.as_uri()], check=True)
