"""What is written over the picture. It needs only Panda3D, so it works where ImGui does not."""
