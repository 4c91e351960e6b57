"""The command line and a site's workflows: loads configuration and models and wires the rest."""
