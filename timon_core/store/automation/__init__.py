"""Tables of triggers, pipelines and workflows."""
