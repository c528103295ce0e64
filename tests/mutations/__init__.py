"""Changes sound answers in flawed and in harmless ways, to measure how well the audit grader tells them apart."""
