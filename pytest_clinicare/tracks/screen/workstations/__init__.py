"""One module and one style sheet for each rebuilt workstation."""
