"""The four published studies, each run by its own method and set beside its own figures."""
