# shellcheck shell=bash
# Completion for budgettop. Commands and flags are read from --help, so they are never out of date.

_budgettop_commands() {
    "$1" --help | sed -n '/^Commands/,/^$/s/^  \([a-z]\+\( [a-z]\+\)\?\)\( .*\)\?$/\1/p'
}

# Names come from Slurm, so they are never expanded, as `compgen -W` would.
_budgettop_offer() {
    local word
    while IFS= read -r word; do
        [[ $word != "$1"* || $word == *[![:alnum:]_./:+-]* ]] || COMPREPLY+=("$word")
    done
}

_budgettop_holders() {
    local word previous='' source=()
    for word in "${COMP_WORDS[@]}"; do
        [[ $word != --demo ]] || source+=(--demo)
        [[ $previous != -M || $word == all || $word == *,* ]] || source+=(-M "$word")
        previous=$word
    done
    [[ $2 != */* ]] || source+=(--all --accounts "${2%%/*}")
    timeout 2 "$1" "${source[@]}" show -nP -o holder 2>/dev/null
}

_budgettop() {
    local program=$1 current=$2 previous=$3 word command='' commands
    commands=$(_budgettop_commands "$program")
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        if grep -qxF -- "${command:+$command }$word" <<<"$commands"; then
            command=${command:+$command }$word
        fi
    done

    COMPREPLY=()
    # shellcheck disable=SC2086
    if [[ $current == -* ]]; then
        _budgettop_offer "$current" < <("$program" $command --help | grep -oE '^ +(-., )?--[a-z0-9-]+' | grep -o -- '--.*')
    elif [[ $previous == -A || $previous == --accounts ]]; then
        _budgettop_offer "$current" < <(_budgettop_holders "$program" "$current")
    elif [[ $previous == -M || $previous == --clusters ]]; then
        _budgettop_offer "$current" < <(timeout 2 "$program" -M all -nP -A root -o cluster 2>/dev/null; echo all)
    elif [[ $previous == --source ]]; then
        _budgettop_offer "$current" <<<$'libslurm\nrest'
    elif [[ $previous == --config || $previous == --record ]]; then
        return
    elif [[ -z $command ]]; then
        _budgettop_offer "$current" < <(cut -d' ' -f1 <<<"$commands" | uniq)
    elif [[ $command == weights || $command == grant ]]; then
        _budgettop_offer "$current" < <(sed -n "s/^$command //p" <<<"$commands")
    elif [[ $command =~ ^(set|raise|lower|clear|move|rollover|grant\ (add|change|end)|charge|(un)?freeze|nodecay)$ ]]; then
        _budgettop_offer "$current" < <(_budgettop_holders "$program" "$current")
    fi
}

complete -o default -F _budgettop budgettop
