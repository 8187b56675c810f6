"""A failed command's output as one line per error. The modules, in the order that a log passes:

process   runs the command
store     keeps its whole output
clean     removes colours and the time stamps of CI
streams   separates the output of tasks that ran side by side
log       is the cursor that readers move through a stream
readers   know one tool each, and yield its failures
errors    gives each failure a place (with `project`), a summary and a code (with `codes`)
excerpt   ranks all that no reader claimed (with `classify`), whatever tool printed it
quotes    picks the best of that
report    puts the two together
"""
