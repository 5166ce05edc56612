"""What a confined process may see and reach."""
