"""What a family of devices allows: its counters, its shape, its mode and its legal sets. There is no I/O here."""
