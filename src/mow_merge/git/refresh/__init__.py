"""Make branches mergeable without the driver."""
