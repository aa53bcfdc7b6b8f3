# shellcheck shell=bash
# Completion for iotree. Commands and flags come from the option tables of the program on the line.
# Its --help=completion prints each flag with the name of its value, and the kind of its operands.

# Offers each line of standard input that starts with the word under the cursor.
_iotree_offer() {
    local line

    while IFS= read -r line; do
        if [[ $line == "$word"* ]]; then
            COMPREPLY+=("$line")
        fi
    done
}

# Offers the paths that compgen gives for these options. A backslash in the word only quotes.
_iotree_offer_paths() {
    compopt -o filenames 2>/dev/null
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@" -- "${word//\\/}")
}

_iotree_value_of() {
    local name value

    while read -r name value; do
        if [[ $name == "$1" ]]; then
            echo "$value"
            return
        fi
    done <<<"$flags"
}

# Completes a value from its name in the help: a placeholder such as DIR, or choices such as a|b.
_iotree_complete_value() {
    case $1 in
    DIR) _iotree_offer_paths -d ;;
    FILE | OUT) _iotree_offer_paths -f ;;
    LOG)
        _iotree_offer_paths -f -X '!*.darshan'
        _iotree_offer_paths -d
        ;;
    PROGRAM) _iotree_complete_program "$COMP_CWORD" ;;
    *[[:lower:]]*) _iotree_offer <<<"${1//|/$'\n'}" ;;
    esac
}

# Prints the place of the first word that is neither a flag nor a flag's value. Bash makes three
# words of --flag=value, and more of a value with a colon.
_iotree_first_operand() {
    local at this before

    for ((at = 2; at < COMP_CWORD; at++)); do
        this=${COMP_WORDS[at]} before=${COMP_WORDS[at - 1]}
        if [[ $this == -- ]]; then
            echo $((at + 1))
            return
        elif [[ $this != [-=:]* && $before != [=:] && -z $(_iotree_value_of "$before") ]]; then
            echo "$at"
            return
        fi
    done
}

_iotree_complete_program() {
    if declare -F _command_offset >/dev/null; then
        _command_offset "$1"
    elif (($1 == COMP_CWORD)); then
        _iotree_offer_paths -c
    else
        _iotree_offer_paths -f
    fi
}

_iotree() {
    local program=${1/#\~\//$HOME/} command=${COMP_WORDS[1]}
    local word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD - 1]} flags values operand

    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        _iotree_offer < <("$program" --help=completion 2>/dev/null; printf '%s\n' --help --version)
        return
    fi

    if [[ $word == = ]]; then
        word=
    elif [[ $flag == = ]]; then
        flag=${COMP_WORDS[COMP_CWORD - 2]}
    fi

    flags=$("$program" "$command" --help=completion 2>/dev/null)
    values=$(_iotree_value_of "$flag")
    operand=$(_iotree_first_operand)

    if [[ $(_iotree_value_of operand) == PROGRAM && -n $operand ]]; then
        _iotree_complete_program "$operand"
    elif [[ $flag == -* && -n $values ]]; then
        _iotree_complete_value "$values"
    elif [[ $word == -* ]]; then
        _iotree_offer < <(cut -d ' ' -f 1 <<<"$flags" | sort -u)
    else
        _iotree_complete_value "$(_iotree_value_of operand)"
    fi
}

complete -F _iotree iotree
