"""mini-racer.py SCRIPT: runs the script in mini-racer's V8, says `ready`, and calls the script's `start`."""
import sys
from pathlib import Path

from py_mini_racer import MiniRacer

context = MiniRacer()
context.eval("delete globalThis.setTimeout")
context.eval(Path(sys.argv[1]).read_text(encoding="utf-8") + ";0")
print("ready", flush=True)
context.eval("start()")
