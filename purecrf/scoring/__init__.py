"""Items and weights in, a lattice out: where features meet the model."""
