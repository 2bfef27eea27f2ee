"""What runs inside WebAssembly, around the same runners that the native sandbox has."""
