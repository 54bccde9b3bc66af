"""Where sittings are played."""
