apiVersion: v2
name: charted
version: 1.0.0
