"""The Dear ImGui panels. Import this only where `imgui_bundle` is installed."""
