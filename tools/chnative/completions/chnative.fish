# Completes the chnative command in fish.

complete -c chnative -n __fish_use_subcommand -f -a 'query insert cat'
complete -c chnative -l format -x -a 'pretty tsv native' -d 'The output'
complete -c chnative -l setting -x -d 'A server setting'
complete -c chnative -l param -x -d 'The raw bytes of a placeholder'
complete -c chnative -l literal -x -d 'An Array, Tuple or Map for a placeholder'
complete -c chnative -l raw -x -d 'Over HTTP, pass bytes in a format of the server'
complete -c chnative -l revision -x -d 'The protocol revision of the Native file'
complete -c chnative -l compressed -d 'The Native file is in compression frames'
complete -c chnative -l time-zone -x -d 'The zone of times whose type names none'
complete -c chnative -l option -x -d 'An option of the library'
complete -c chnative -l help -d 'Show the usage'
complete -c chnative -l version -d 'Show the version'
