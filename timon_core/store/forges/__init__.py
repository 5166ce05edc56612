"""What Timon keeps of a forge."""
