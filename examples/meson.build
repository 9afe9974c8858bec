# Only the demo is built here. The tests build every example against the installed library.
