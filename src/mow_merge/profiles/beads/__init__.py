"""The beads issue tracker."""
