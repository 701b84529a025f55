"""Makes a checked call into a plan that runs its kernel. `interface` says what a back end is."""
