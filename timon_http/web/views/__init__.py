"""What each page and fragment reads. A view takes a handle, and gives its template's names."""
