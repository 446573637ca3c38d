"""Rigged glTF characters, drawn in place of the plain figures."""
