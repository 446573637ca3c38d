"""Builds levels. These modules run inside Blender, so they import each other relatively."""
