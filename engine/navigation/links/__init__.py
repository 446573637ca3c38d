"""Off-mesh links: the jumps, drops and vaults that a bake finds, and the ways that an author marks."""
