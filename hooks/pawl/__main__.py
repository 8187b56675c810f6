from pawl.cli.main import run

run()
