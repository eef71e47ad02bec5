"""What the rules on gangs, preemption and queues reason with."""
