"""A site's own evidence: evaluation, recalibration and monitoring. Needs the analysis extra."""
