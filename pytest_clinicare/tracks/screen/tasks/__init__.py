"""One module for each scenario, with its six pairs of twin tasks and their scripted routes."""
