from pawl.commands.main import run

run()
