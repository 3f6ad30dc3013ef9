"""A game and its bot as one HTML file, which plays with no server.

The `page` is that of `polyzero play`, and so is the `backend` behind it. `program` translates the backend's Python to
JavaScript, for the runtime in `js`, and `machine_code` turns the compiled rules, search and net into WebAssembly. A
`trial` in `v8` then holds the result to Python's answers. `packing` runs these steps.
"""
