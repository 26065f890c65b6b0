"""From a plan to checkpoints: presets, fitting each model, and runs that can be resumed."""
