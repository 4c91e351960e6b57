"""Who may call: signed tokens, their keys, and limits on their use."""
