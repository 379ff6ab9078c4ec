"""The report as one HTML page that needs no network. What it says is decided in qc/."""
