"""Takes the README's picture of the sample report, with the Chromium that is installed.

python benchmarks/report_picture.py [PAGE.html PICTURE.png]
"""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

page_file, picture = sys.argv[1:] or ("reports/sample/index.html", "docs/report.png")
with sync_playwright() as playwright, playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser:
    page = browser.new_page(viewport={"width": 1100, "height": 1200})
    page.goto(Path(page_file).absolute().as_uri())
    last = page.locator(".headline").bounding_box()
    page.screenshot(path=picture, clip={"x": 0, "y": 0, "width": 1100, "height": last["y"] + last["height"] + 10})
