"""Redraws docs/report.png from the demo: the page beside its email on a phone."""

import email
import email.policy
import shutil
import tempfile
from html import escape
from pathlib import Path

from playwright.sync_api import sync_playwright

from support import ROOT, Project

FRAME = (
    '<iframe scrolling="no" style="border:0;border-radius:{}px" height=1180 width={} srcdoc="{}"></iframe>'
)

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    Project(Path(folder)).cli("demo", ".", env={})
    [night] = Path(folder).glob("out/*/report.html")
    message = email.message_from_bytes(night.with_name("email.eml").read_bytes(), policy=email.policy.default)
    frames = FRAME.format(10, 1040, escape(night.read_text()))
    frames += FRAME.format(22, 375, escape(message.get_body(("html",)).get_content()))
    browser = playwright.chromium.launch(
        executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
    )
    page = browser.new_page(viewport={"width": 1475, "height": 1220})
    page.set_content(f'<body style="margin:0;padding:20px;display:flex;gap:20px;background:#2a2f39">{frames}')
    page.screenshot(path=ROOT / "docs" / "report.png")
