"""The dialects for gangs, priorities and queues."""
