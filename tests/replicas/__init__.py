"""Several hosts on one database, backups, keys, and what survives a fault."""
