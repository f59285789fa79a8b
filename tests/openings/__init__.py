"""What a plugin opens to others, and what it may reach of theirs."""
