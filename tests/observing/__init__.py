"""The audit log, metrics, traces, logs, readiness and fairness."""
