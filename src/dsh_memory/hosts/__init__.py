"""What ties dsh-memory to each agent host."""
