# Completes the chnative command in bash.

_chnative() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} command='' choices word
    # bash makes a word of the "=" in --format=tsv.
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $current == = ]] && current=''
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ -z $command && $word =~ ^(query|insert|cat)$ ]] && command=$word
    done

    local common='--revision --compressed --option --help' server='--setting --param --literal --raw'
    server+=' --query --query-id --deduplication-token --password-file --ask-password --secure'
    case $previous:$command:$current in
    --format:*) choices='pretty tsv csv jsonl native' ;;
    *::-*) choices='--help --version' ;;
    *::*) choices='query insert cat' ;;
    *:query:-*) choices="$common $server --format --queries-file" ;;
    *:insert:-*) choices="$common $server" ;;
    *:cat:-*) choices="$common --format --time-zone" ;;
    *) choices='' ;; # file names
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$current")
}

complete -o default -F _chnative chnative
