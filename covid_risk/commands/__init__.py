"""One module per `covid-risk` command, each with a Click `command`."""
