# Only the demo is built here. The tests build every example against the installed library.
executable('demo', 'demo.c', dependencies: chnative_dep, build_by_default: false)
