from ragbots.cli import main

main(prog_name="ragbots")
