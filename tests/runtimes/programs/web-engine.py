"""web-engine.py SCRIPT: runs the script in a page of Qt's Chromium, in this process, and prints what it logs."""
import os
import sys
from pathlib import Path

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["QT_LOGGING_RULES"] = "*=false"
os.environ["XDG_RUNTIME_DIR"] = os.environ["HOME"] = os.getcwd()
os.environ["QTWEBENGINE_CHROMIUM_FLAGS"] = "--single-process --no-sandbox --disable-gpu --log-level=3"

from PyQt6.QtWebEngineCore import QWebEnginePage
from PyQt6.QtWidgets import QApplication


class Page(QWebEnginePage):
    def javaScriptConsoleMessage(self, level, message, line, source):
        print(message, flush=True)


application = QApplication(sys.argv[:1])
page = Page()
page.setHtml(f"<script>{Path(sys.argv[1]).read_text(encoding='utf-8')}</script>")
application.exec()
