"""The explanation page behind each card, and the sandbox's try-it page."""
