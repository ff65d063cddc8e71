"""The volume hierarchy and contact points. Private."""
