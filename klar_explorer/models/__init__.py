"""Trained models by name: their checkpoints, the consensus, and loading and measuring them."""
