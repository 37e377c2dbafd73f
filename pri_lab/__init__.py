"""What puts agents and worlds together: the `pri` command, scenarios and their results."""
