# shellcheck shell=bash
# Completion for iotree. Commands and flags come from the --help of the program on the line.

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

# Prints a line for each spelling of each flag: the flag, and the name of its value if it has one.
_iotree_flags() {
    "$program" "$command" --help 2>/dev/null | awk '
        /^  -/ {
            sub(/^  /, "")
            sub(/(  | [(]).*/, "")
            count = split($0, spellings, /, | or /)
            split(spellings[count], last, " ")
            for (i = 1; i <= count; i++) {
                split(spellings[i], words, " ")
                print words[1], last[2]
            }
        }
        END { print "--help" }'
}

_iotree_values_of() {
    awk -v flag="$1" '$1 == flag && $2 != "" { print $2 }' <<<"$flags"
}

# A name in capitals stands for something; any other is the value itself.
_iotree_complete_value() {
    case $1 in
    DIR) _iotree_offer_paths -d ;;
    FILE | OUT | LOG) _iotree_offer_paths -f ;;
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
        elif [[ $this != [-=:]* && $before != [=:] && -z $(_iotree_values_of "$before") ]]; then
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

_iotree_complete_operand() {
    case $("$program" "$command" --help 2>/dev/null | head -n 1 | sed 's/\[-[^]]*\]//g') in
    *PROGRAM*) _iotree_complete_program "$COMP_CWORD" ;;
    *FILE*) _iotree_offer_paths -f ;;
    *LOG*)
        _iotree_offer_paths -f -X '!*.darshan'
        _iotree_offer_paths -d
        ;;
    esac
}

_iotree() {
    local program=${1/#\~\//$HOME/} command=${COMP_WORDS[1]}
    local word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD - 1]} flags values operand

    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        _iotree_offer < <("$program" --help 2>/dev/null |
            awk '/^  [a-z]/ { print $1 } END { print "--help\n--version" }')
        return
    fi

    if [[ $word == = ]]; then
        word=
    elif [[ $flag == = ]]; then
        flag=${COMP_WORDS[COMP_CWORD - 2]}
    fi

    flags=$(_iotree_flags)
    values=$(_iotree_values_of "$flag")
    operand=$(_iotree_first_operand)

    if [[ $command == run && -n $operand ]]; then
        _iotree_complete_program "$operand"
    elif [[ -n $values ]]; then
        _iotree_complete_value "$values"
    elif [[ $word == -* ]]; then
        _iotree_offer < <(cut -d ' ' -f 1 <<<"$flags" | sort -u)
    else
        _iotree_complete_operand
    fi
}

complete -F _iotree iotree
