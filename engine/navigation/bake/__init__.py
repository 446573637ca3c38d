"""Turns a level's triangles into a navmesh.

As an attribute, `navigation.bake` is the function, so reach these modules with `from ... import`.
"""
