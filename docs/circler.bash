# shellcheck shell=bash
# Bash completion for circler. Options, their choices and the scenes all come from the program.

_circler_offer() {
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "$1" -- "$2")
}

# Prints a line for each option of a command: its spellings, then what its value is called.
_circler_options() {
    "$1" "$2" --help 2>/dev/null |
        sed -nE 's/^ {2}(-[a-z],?| {3}) ?(--[a-z-]+)?( [^ ]+)?( {2}.*)?$/\1 \2\3/p' | tr -d ,
}

_circler_scenes() {
    "$1" scenes 2>/dev/null | cut -d ' ' -f 1
}

# The names that the option $2 takes. Its refusal of an empty one lists them.
_circler_names() {
    "$1" info - "$2" '' 2>&1 | sed -nE 's/ \(.*//; s/,| or\b//g; s/.*: (use|expected) //p'
}

# The words worth offering for a value that the help calls $1.
_circler_choices() {
    case $1 in
    COLOUR) echo white black transparent ;;
    *) tr '|' '\n' <<<"${1%...}" | grep -x '[a-z][a-z0-9]*' ;;
    esac
}

_circler() {
    local program=$1 word=$2 previous=$3 command=${COMP_WORDS[1]} options value
    COMPREPLY=()
    if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        _circler_offer 'render info check scenes bench --help --version' "$word"
        return
    fi
    # Bash splits --name=value into three words.
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $word != = ]] || word=

    options=$(_circler_options "$program" "$command")
    value=$(awk -v name="$previous" '($1 == name || $2 == name) && $NF !~ /^-/ { print $NF }' <<<"$options")
    if [[ $value == FILE ]]; then
        compopt -o default 2>/dev/null
    elif [[ $previous == --input-format || $previous == --colormap ]]; then
        _circler_offer "$(_circler_names "$program" "$previous")" "$word"
    elif [[ $previous == --encoding ]]; then
        _circler_offer "$(iconv --list | tr -d /)" "${word^^}"
    elif [[ $previous == --separator ]]; then
        _circler_offer 'tab space' "$word"
    elif [[ $value && $value != INPUT ]]; then
        _circler_offer "$(_circler_choices "$value")" "$word"
    elif [[ $word == -* ]]; then
        _circler_offer "$(grep -oE -- '(^| )(--[a-z-]+|-[xyz])' <<<"$options")" "$word"
    elif [[ $command == bench && ! $value ]]; then
        _circler_offer 'saxpy scan find-repeats render pipeline' "$word"
    else
        _circler_offer "$(_circler_scenes "$program")" "$word"
        [[ $command != scenes ]] || return 0
        compopt -o filenames 2>/dev/null
        mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$word")
    fi
}

complete -F _circler circler
