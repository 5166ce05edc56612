"""What tests share. Everything in it is real except the clock and the model."""
