# Sourced by bash, with the job's folder as $1, just before it evaluates $__sayso_code.
# It restores the shell's state and defines how to save it. Builtins only, and none newer than bash 3.2.

__sayso_job=$1
__sayso_workspace=$PWD
set --
IFS= read -r -d '' __sayso_code <"$__sayso_job/code"

# Listing variables this way needs no subshell, as `$(compgen -v)` would.
__sayso_list() {
    __sayso_names=()
    for __sayso_name in \
        "${!A@}" "${!B@}" "${!C@}" "${!D@}" "${!E@}" "${!F@}" "${!G@}" "${!H@}" "${!I@}" "${!J@}" "${!K@}" \
        "${!L@}" "${!M@}" "${!N@}" "${!O@}" "${!P@}" "${!Q@}" "${!R@}" "${!S@}" "${!T@}" "${!U@}" "${!V@}" \
        "${!W@}" "${!X@}" "${!Y@}" "${!Z@}" "${!a@}" "${!b@}" "${!c@}" "${!d@}" "${!e@}" "${!f@}" "${!g@}" \
        "${!h@}" "${!i@}" "${!j@}" "${!k@}" "${!l@}" "${!m@}" "${!n@}" "${!o@}" "${!p@}" "${!q@}" "${!r@}" \
        "${!s@}" "${!t@}" "${!u@}" "${!v@}" "${!w@}" "${!x@}" "${!y@}" "${!z@}" "${!_@}"; do
        case $__sayso_name in
        '' | _ | __sayso_* | BASH_* | BASHOPTS | BASHPID | DIRSTACK | EPOCHREALTIME | EPOCHSECONDS) ;;
        FUNCNAME | GROUPS | HISTCMD | LINENO | PIPESTATUS | PWD | RANDOM | SECONDS | SHELLOPTS | SRANDOM) ;;
        *) __sayso_names+=("$__sayso_name") ;;
        esac
    done
}

# Only what differs from the start is saved, which keeps the user's own environment out of the log.
__sayso_save() {
    builtin set +aeuvx
    builtin shopt -u nocasematch
    {
        [[ $PWD == "$__sayso_workspace" ]] || builtin printf '__sayso_enter %q\n' "$PWD"
        __sayso_list
        for __sayso_name in "${__sayso_names[@]}"; do
            __sayso_was=__sayso_was_$__sayso_name
            [[ ${!__sayso_was+set} && ${!__sayso_was} == "${!__sayso_name}" ]] || builtin declare -p "$__sayso_name"
        done
        for __sayso_name in "${__sayso_first[@]}"; do
            [[ ${!__sayso_name+set} ]] || builtin echo "unset $__sayso_name"
        done
        builtin compgen -A function -X '__sayso_*' >|"$__sayso_job/functions"
        while IFS= builtin read -r __sayso_name; do
            builtin declare -f -- "$__sayso_name"
        done <"$__sayso_job/functions"
        builtin alias -p
    } >|"$__sayso_job/state"
}

__sayso_enter() {
    builtin cd -- "$1" 2>/dev/null || echo "The folder $1 is gone, so this starts in $PWD."
}

unset OLDPWD
__sayso_list
__sayso_first=("${__sayso_names[@]}")
for __sayso_name in "${__sayso_first[@]}"; do
    printf -v "__sayso_was_$__sayso_name" %s "${!__sayso_name}"
done

trap '{ __sayso_save; } 2>/dev/null' EXIT
shopt -s extglob # a saved function may need it in order to parse
source "$__sayso_job/restore"
shopt -s expand_aliases
