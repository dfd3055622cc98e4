"""A throwaway, real Slurm cluster on loopback. See tests/README.md."""
