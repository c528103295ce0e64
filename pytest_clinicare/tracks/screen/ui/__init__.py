"""The application behind the rebuilt workstations: its page, shared components, server and pilot."""
