"""The BMAD method: a sprint board in YAML, and a list of deferred work."""
