"""Published bedside scores, shown beside the model."""
