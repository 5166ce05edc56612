"""Following the check's command to the scripts, targets and settings that decide what it runs."""
