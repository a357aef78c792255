"""The set: ray queries on its triangles, and the layered navigation grid that is built from them."""
