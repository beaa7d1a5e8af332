"""From files to a typed table, and from that to a prepared one."""
