from goalwright.cli import run

run()
