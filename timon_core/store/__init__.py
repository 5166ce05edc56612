"""Tables and queries, a module per noun. Use them inside a transaction."""
