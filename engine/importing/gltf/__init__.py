"""Reading and writing glTF 2.0."""
