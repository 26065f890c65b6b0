"""The KLaR model: walks as text, relational attention, gated fusion and a sparse mixture of experts."""
