"""What surrounds a case: set-up, recorder, observer, waiter, probe and cleanup."""
