"""From options to a finished run: the plan, the pytest controller and its workers."""
