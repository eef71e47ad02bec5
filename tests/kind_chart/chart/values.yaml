# The target file expects another name, so it passes only if `--values` reaches the install.
schedulerName: unnamed
