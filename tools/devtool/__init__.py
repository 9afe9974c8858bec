"""The modules behind `tools/dev`."""
