"""The 3D viewer. Importing this package loads no graphics; its modules do."""
