"""Where a change comes from: git, two directories, or memory. Each gives a list of `Entry`."""
