"""Starting bots and builds as processes: inside bubblewrap, or plainly where there is none."""
