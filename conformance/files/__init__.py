"""Reading and writing files: users' YAML, our bundled data and saved histories."""
