"""Rules over a task's change, which send it back or hold it for a person. No model takes part."""
