"""What the measuring scripts run: the models' figures, the results page and the benchmark's workloads."""
