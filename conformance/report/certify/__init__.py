"""What results add up to: a family's status, verification, merged shards and known failures."""
