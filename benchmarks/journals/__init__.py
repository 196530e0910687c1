"""Measure the hooks on two made-up projects. Their data is model-written and model-labelled."""
