from goalwright.cli import main

main(prog_name="goalwright")
