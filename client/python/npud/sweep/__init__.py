"""npud-sweep: many jobs, chips and options, on the local cores or on a Ray cluster."""
