"""`timon demo`: a sample repository, three tasks, and a scripted agent to do them."""
