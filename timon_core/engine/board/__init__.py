"""What happens when a budget is used up."""
