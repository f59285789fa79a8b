"""The commands of a plugin's author."""
