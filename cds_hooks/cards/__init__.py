"""From an assessment to the card that a clinician reads."""
