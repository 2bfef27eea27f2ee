"""The native engine: this Python, in a fork server inside bubblewrap. `wasm` shares its requests and its runners."""
