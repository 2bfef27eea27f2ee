"""What runs inside the sandbox, where only this folder and the standard library can be imported."""
