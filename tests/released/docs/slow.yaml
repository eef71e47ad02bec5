schema_version: 1
name: volcano-slow
extends: [volcano-batch]
period: 10
