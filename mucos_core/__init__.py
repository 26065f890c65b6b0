"""MuCoS: contexts sampled by density, read by BERT."""
