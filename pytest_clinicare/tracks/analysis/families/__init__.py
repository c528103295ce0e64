"""The 20 families of studies. Each module lists ten: their text, their outputs and their known mistakes."""
