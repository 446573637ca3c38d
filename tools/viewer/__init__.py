"""The 3D viewer. Importing this package loads no graphics; `defilade.tools.viewer.app` does."""
