"""Tables of missions, their processes and their transcripts."""
