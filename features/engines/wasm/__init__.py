"""The wasm engine: CPython for WASI, run by wasmtime. It needs nothing but pip, and no privileges.

WebAssembly can reach only what its host hands it, which here is a scratch folder and a read-only library. So it needs
no sandbox of the system's. The runners inside are those of the native engine, and so are the requests and replies.

    building.py  makes a snapshot of a Python that has started, once, and keeps it in the cache folder
    server.py    a process that starts each run from a copy of the snapshot, and holds it to its limits
    worker.py    our side of such a process
    engine.py    the engine, and what it cannot run
"""
