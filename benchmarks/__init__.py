"""Speed and quality measures, each beside its peer or limit: `python -m benchmarks [TOPIC ...]`."""
