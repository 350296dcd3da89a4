"""What passes between the daemon's processes: jobs, scan requests, checks and status."""
